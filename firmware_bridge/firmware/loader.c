#include "loader.h"

#include <string.h>

#include "board.h"
#include "protocol.h"
#include "wire.h"

#define HEADER_TYPE 0U
#define HEADER_STATUS 1U
#define HEADER_SEQUENCE 2U

void loader_start(serial_loader *loader) {
    (void)memset(loader, 0, sizeof(*loader));
    store_open(&loader->store);
    listener_start(&loader->listener, &loader->store);
}

static uint32_t commit(serial_loader *loader) {
    const uint32_t status = store_commit(&loader->store);
    if (status == STATUS_OK) {
        listener_start(&loader->listener, &loader->store);
    }
    return status;
}

static uint32_t tell_name(serial_loader *loader, uint32_t id, uint32_t offset) {
    const model_store *store = &loader->store;
    const uint32_t words = store->info.word_count;
    uint32_t status = (uint32_t)SAYSO_ERROR_UNKNOWN_ID;
    for (uint32_t i = 0U; (i < (words + store->info.rule_count)) && (status != STATUS_OK); i++) {
        const sayso_name name = (i < words) ? sayso_model_word(store->model, i)
                                            : sayso_model_rule(store->model, i - words);
        if (name.id == id) {
            reply_text(&loader->reply, name, offset);
            status = STATUS_OK;
        }
    }
    return status;
}

static void hear(serial_loader *loader, size_t count) {
    const int16_t *samples = frame_samples(&loader->request);
    size_t left = count;
    sayso_event event;
    const bool heard = listener_process(&loader->listener, &samples, &left, &event);
    reply_number(&loader->reply, (uint32_t)(count - left));
    if (heard) {
        reply_event(&loader->reply, &event);
    }
}

static void flush(serial_loader *loader) {
    sayso_event event;
    if (listener_flush(&loader->listener, &event)) {
        reply_event(&loader->reply, &event);
    }
}

static bool well_formed(uint32_t type, const uint8_t *payload, uint32_t size) {
    bool sound;
    switch (type) {
    case REQUEST_INFO:
    case REQUEST_COMMIT:
    case REQUEST_FLUSH:
        sound = size == 0U;
        break;
    case REQUEST_BEGIN:
    case REQUEST_NAME:
        sound = size == 8U;
        break;
    case REQUEST_WRITE:
        sound = size > 4U;
        break;
    case REQUEST_NOTES:
        sound = size == 4U;
        break;
    case REQUEST_START:
        sound = (size == 4U) && ((wire_read32(payload) == (uint32_t)SAYSO_CONTINUOUS) ||
                                 (wire_read32(payload) == (uint32_t)SAYSO_BEST));
        break;
    case REQUEST_AUDIO:
        sound = (size % 2U) == 0U;
        break;
    default:
        sound = false;
        break;
    }
    return sound;
}

static uint32_t serve(serial_loader *loader) {
    const uint8_t *bytes = frame_bytes(&loader->request);
    const uint32_t type = bytes[HEADER_TYPE];
    const uint8_t *payload = &bytes[FRAME_HEADER_BYTES];
    const uint32_t size = loader->request.size - FRAME_HEADER_BYTES;
    const uint32_t first = wire_read32(payload);
    const uint32_t second = wire_read32(&payload[4]);
    uint32_t status = STATUS_OK;
    if (!well_formed(type, payload, size)) {
        status = STATUS_BAD_REQUEST;
    } else if (type == REQUEST_INFO) {
        reply_info(&loader->reply, &loader->store, &loader->listener.work);
    } else if (type == REQUEST_BEGIN) {
        status = store_begin(&loader->store, first, second);
    } else if (type == REQUEST_WRITE) {
        status = store_write(&loader->store, first, &payload[4], size - 4U);
    } else if (type == REQUEST_COMMIT) {
        status = commit(loader);
    } else if (loader->listener.recognizer == NULL) {
        status = STATUS_NO_MODEL;
    } else if (type == REQUEST_NAME) {
        status = tell_name(loader, first, second);
    } else if (type == REQUEST_NOTES) {
        reply_text(&loader->reply, sayso_model_notes(loader->store.model), first);
    } else if (type == REQUEST_START) {
        listener_lend(&loader->listener, (first == 0U) ? SAYSO_CONTINUOUS : SAYSO_BEST);
    } else if (loader->listener.loan == 0U) {
        status = STATUS_OUT_OF_ORDER;
    } else if (type == REQUEST_AUDIO) {
        hear(loader, (size_t)size / 2U);
    } else {
        flush(loader);
    }
    return status;
}

static void answer(serial_loader *loader) {
    const uint8_t *request = frame_bytes(&loader->request);
    reply_buffer *reply = &loader->reply;
    const bool repeated =
        (reply->size != 0U) && (loader->request.crc == loader->answered_crc) &&
        (wire_read16(&request[HEADER_SEQUENCE]) == wire_read16(&reply->bytes[HEADER_SEQUENCE]));
    if (!repeated) {
        (void)memcpy(reply->bytes, request, FRAME_HEADER_BYTES);
        reply->size = FRAME_HEADER_BYTES;
        reply->bytes[HEADER_TYPE] |= PROTOCOL_REPLY;
        reply->bytes[HEADER_STATUS] = (uint8_t)serve(loader);
        loader->answered_crc = loader->request.crc;
    }
    frame_send(reply->bytes, reply->size);
}

bool loader_poll(serial_loader *loader) {
    static const uint8_t complaint[FRAME_HEADER_BYTES] = {PROTOCOL_REPLY, STATUS_DAMAGED, 0U, 0U};
    const bool sound_came = listener_poll(&loader->listener);
    uint8_t byte = 0U;
    const bool byte_came = board_uart_read(&byte);
    const frame_result result = byte_came ? frame_receive(&loader->request, byte) : FRAME_PENDING;
    if (result == FRAME_DAMAGED) {
        frame_send(complaint, FRAME_HEADER_BYTES);
    }
    /* A line that echoes brings our own replies back, and answering them would never end. */
    if ((result == FRAME_COMPLETE) &&
        (frame_bytes(&loader->request)[HEADER_TYPE] < PROTOCOL_REPLY)) {
        answer(loader);
    }
    return sound_came || byte_came;
}
