#include "reply.h"

#include "board.h"
#include "protocol.h"
#include "wire.h"

#define BOARD_NAME_BYTES 32U

void reply_number(reply_buffer *reply, uint32_t number) {
    wire_write32(&reply->bytes[reply->size], number);
    reply->size += 4U;
}

static void reply_wide_number(reply_buffer *reply, uint64_t number) {
    reply_number(reply, (uint32_t)number);
    reply_number(reply, (uint32_t)(number >> 32U));
}

static void reply_character(reply_buffer *reply, char character) {
    reply->bytes[reply->size] = (uint8_t)character;
    reply->size++;
}

void reply_event(reply_buffer *reply, const sayso_event *event) {
    reply_wide_number(reply, event->start);
    reply_wide_number(reply, event->end);
    reply_number(reply, event->command);
    reply_number(reply, (uint32_t)event->score_q12);
    reply_number(reply, (uint32_t)event->margin_q12);
    reply_number(reply, (uint32_t)event->verdict);
    reply_number(reply, event->word_count);
    for (uint32_t i = 0U; i < event->word_count; i++) {
        reply_number(reply, event->words[i]);
    }
}

void reply_info(reply_buffer *reply, const model_store *store, const work_meter *work) {
    bool ended = false;
    reply_number(reply, PROTOCOL_VERSION);
    reply_number(reply, SAYSO_CORE_VERSION);
    reply_number(reply, SAYSO_FORMAT_VERSION);
    reply_number(reply, sayso_stages());
    reply_number(reply, board.slot_bytes);
    reply_number(reply, board.workspace_bytes);
    reply_number(reply, FRAME_MAX_DATA);
    reply_number(reply, store->info.size);
    reply_number(reply, store->info.crc);
    reply_number(reply, store->info.sample_rate);
    reply_number(reply, store->info.hop);
    reply_number(reply, store->info.word_count);
    reply_number(reply, board.instructions_per_tick_q16);
    reply_number(reply, work->worst_frame_ticks);
    reply_wide_number(reply, work->ticks);
    reply_wide_number(reply, work->samples);
    for (uint32_t i = 0U; i < BOARD_NAME_BYTES; i++) {
        ended = ended || (board.name[i] == '\0');
        reply_character(reply, ended ? '\0' : board.name[i]);
    }
}

void reply_text(reply_buffer *reply, sayso_name name, uint32_t offset) {
    reply_number(reply, name.length);
    for (uint32_t i = offset; (i < name.length) && (reply->size < REPLY_MAX_BYTES); i++) {
        reply_character(reply, name.text[i]);
    }
}
