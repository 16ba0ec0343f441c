#include "store.h"

#include <string.h>

#include "board.h"
#include "protocol.h"
#include "wire.h"

/* A record is four words: this mark, a generation, the model's CRC, and the CRC of those three. */
#define RECORD_MARK 0x544F4C53UL
#define RECORD_GENERATION 4U
#define RECORD_MODEL_CRC 8U
#define RECORD_CRC 12U

static const uint8_t *stored_at(uint32_t offset) {
    const uint8_t *storage = board.storage;
    return &storage[offset];
}

static uint32_t slot_offset(uint32_t slot) {
    return slot * (board.slot_bytes + board.page_bytes);
}

static uint32_t record_offset(uint32_t slot) {
    return slot_offset(slot) + board.slot_bytes;
}

/* 0 unless the slot's record is whole. */
static uint32_t generation_of(uint32_t slot) {
    const uint8_t *record = stored_at(record_offset(slot));
    const bool whole = (wire_read32(record) == RECORD_MARK) &&
                       (wire_read32(&record[RECORD_CRC]) == sayso_crc32(0U, record, RECORD_CRC));
    return whole ? wire_read32(&record[RECORD_GENERATION]) : 0U;
}

static uint32_t check_slot(uint32_t slot, uint32_t crc, sayso_model_info *info) {
    sayso_status status =
        sayso_model_validate(stored_at(slot_offset(slot)), board.slot_bytes, info);
    if ((status == SAYSO_OK) && (info->crc != crc)) {
        status = SAYSO_ERROR_CHECKSUM;
    }
    if ((status == SAYSO_OK) && (info->workspace_bytes > board.workspace_bytes)) {
        status = SAYSO_ERROR_WORKSPACE;
    }
    return (uint32_t)status;
}

static void activate(model_store *store, uint32_t slot, const sayso_model_info *info) {
    store->model = stored_at(slot_offset(slot));
    store->info = *info;
    store->generation = generation_of(slot);
    store->spare_slot = 1U - slot;
}

static void activate_if_sound(model_store *store, uint32_t slot) {
    const uint32_t crc = wire_read32(stored_at(record_offset(slot) + RECORD_MODEL_CRC));
    sayso_model_info info;
    if ((generation_of(slot) != 0U) && (check_slot(slot, crc, &info) == STATUS_OK)) {
        activate(store, slot, &info);
    }
}

void store_open(model_store *store) {
    const uint32_t newer = (generation_of(1U) > generation_of(0U)) ? 1U : 0U;
    (void)memset(store, 0, sizeof(*store));
    activate_if_sound(store, newer);
    if (store->model == NULL) {
        activate_if_sound(store, 1U - newer);
    }
}

static uint32_t program(uint32_t offset, const uint8_t *bytes, uint32_t size) {
    board_flash_write(offset, bytes, size);
    return (memcmp(stored_at(offset), bytes, size) == 0) ? STATUS_OK : STATUS_FLASH_FAILED;
}

uint32_t store_begin(model_store *store, uint32_t size, uint32_t crc) {
    uint32_t status = STATUS_TOO_LARGE;
    if (size <= board.slot_bytes) {
        board_flash_erase(record_offset(store->spare_slot));
        store->upload_size = size;
        store->upload_crc = crc;
        store->written = 0U;
        status = STATUS_OK;
    }
    return status;
}

uint32_t store_write(model_store *store, uint32_t offset, const uint8_t *bytes, uint32_t size) {
    const uint32_t base = slot_offset(store->spare_slot);
    uint32_t status;
    if ((offset != store->written) || (offset >= store->upload_size)) {
        status = STATUS_OUT_OF_ORDER;
    } else if (((size % BOARD_WRITE_UNIT) != 0U) || (size > (board.slot_bytes - offset))) {
        status = STATUS_BAD_REQUEST;
    } else {
        /* Pages are erased as they are reached, so that no request holds up listening for long. */
        for (uint32_t at = offset; at < (offset + size); at += BOARD_WRITE_UNIT) {
            if ((at % board.page_bytes) == 0U) {
                board_flash_erase(base + at);
            }
        }
        status = program(base + offset, bytes, size);
        store->written += size;
    }
    return status;
}

static uint32_t write_record(const model_store *store) {
    uint8_t record[BOARD_WRITE_UNIT];
    wire_write32(record, RECORD_MARK);
    wire_write32(&record[RECORD_GENERATION], store->generation + 1U);
    wire_write32(&record[RECORD_MODEL_CRC], store->upload_crc);
    wire_write32(&record[RECORD_CRC], sayso_crc32(0U, record, RECORD_CRC));
    return program(record_offset(store->spare_slot), record, BOARD_WRITE_UNIT);
}

uint32_t store_commit(model_store *store) {
    uint32_t status = STATUS_OUT_OF_ORDER;
    if ((store->upload_size != 0U) && (store->written >= store->upload_size)) {
        sayso_model_info info;
        status = check_slot(store->spare_slot, store->upload_crc, &info);
        if (status == STATUS_OK) {
            status = write_record(store);
        }
        if (status == STATUS_OK) {
            activate(store, store->spare_slot, &info);
        }
        store->upload_size = 0U;
    }
    return status;
}
