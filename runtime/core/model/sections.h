/* A blob's frame: a header, tagged sections, and a checksum. */
#ifndef SAYSO_SECTIONS_H
#define SAYSO_SECTIONS_H

#include "../base/reader.h"
#include "../sayso.h"

#define SAYSO_HEADER_BYTES 12u /* a tag, a version and the whole size */
#define SAYSO_CHECKSUM_BYTES 4u
#define SAYSO_LARGEST_BLOB (1uL << 24)

/* Checks the header and the checksum. */
sayso_status sayso_check_frame(const uint8_t *blob, size_t size, const char *tag, uint32_t version);

/* A checked blob's first section with this tag; not `ok` if there is none. */
sayso_reader sayso_find_section(const uint8_t *blob, const char *wanted);

/* Whether its sections are whole, and exactly so many of them may not be skipped. */
bool sayso_requires_sections(const uint8_t *blob, uint32_t count);

#endif
