#include "sections.h"

#define OPTIONAL_BIT 0x20u /* a tag that starts in lower case may be skipped */

static bool is_tag(const uint8_t *bytes, const char *tag) {
    uint32_t same = 0u;
    while ((same < 4u) && (bytes[same] == (uint8_t)tag[same])) {
        same++;
    }
    return same == 4u;
}

sayso_status sayso_check_frame(const uint8_t *blob, size_t size, const char *tag,
                               uint32_t version) {
    if ((size < 4u) || !is_tag(blob, tag)) {
        return SAYSO_ERROR_NOT_A_MODEL;
    }
    if (((uintptr_t)blob % 4u) != 0u) {
        return SAYSO_ERROR_ALIGNMENT;
    }
    if ((size < SAYSO_HEADER_BYTES) || (read_u32(blob, 2u) > size)) {
        return SAYSO_ERROR_TRUNCATED;
    }
    if (read_u32(blob, 1u) > version) {
        return SAYSO_ERROR_NEWER_FORMAT;
    }
    if (read_u32(blob, 1u) < version) {
        return SAYSO_ERROR_OLDER_FORMAT;
    }
    const uint32_t stated = read_u32(blob, 2u);
    if ((stated < (SAYSO_HEADER_BYTES + SAYSO_CHECKSUM_BYTES)) || (stated > SAYSO_LARGEST_BLOB) ||
        ((stated % 4u) != 0u)) {
        return SAYSO_ERROR_MALFORMED;
    }
    const uint32_t checked = stated - SAYSO_CHECKSUM_BYTES;
    return (sayso_crc32(0u, blob, checked) == read_u32(blob, checked / 4u)) ? SAYSO_OK
                                                                            : SAYSO_ERROR_CHECKSUM;
}

static sayso_reader body_of(const uint8_t *blob) {
    const sayso_reader body = {&blob[SAYSO_HEADER_BYTES],
                               read_u32(blob, 2u) - SAYSO_HEADER_BYTES - SAYSO_CHECKSUM_BYTES,
                               true};
    return body;
}

/* Returns the section's tag. */
static const uint8_t *next_section(sayso_reader *body, sayso_reader *payload) {
    const uint8_t *tag = sayso_reader_take(body, 8u);
    payload->left = body->ok ? read_u32(tag, 1u) : 0u;
    payload->at = sayso_reader_take(body, payload->left);
    (void)sayso_reader_take(body, (0u - payload->left) % 4u);
    payload->ok = body->ok;
    return tag;
}

sayso_reader sayso_find_section(const uint8_t *blob, const char *wanted) {
    sayso_reader body = body_of(blob);
    sayso_reader payload;
    const uint8_t *tag;
    do {
        tag = next_section(&body, &payload);
    } while (body.ok && !is_tag(tag, wanted));
    return payload;
}

bool sayso_requires_sections(const uint8_t *blob, uint32_t count) {
    sayso_reader body = body_of(blob);
    sayso_reader payload;
    uint32_t required = 0u;
    while (body.ok && (body.left > 0u)) {
        const uint8_t *tag = next_section(&body, &payload);
        required += (body.ok && ((tag[0] & OPTIONAL_BIT) == 0u)) ? 1u : 0u;
    }
    return body.ok && (required == count);
}
