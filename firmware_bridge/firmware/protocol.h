/* The numbers of docs/protocol.md. */
#ifndef PROTOCOL_H
#define PROTOCOL_H

#define PROTOCOL_VERSION 1U
#define PROTOCOL_REPLY 0x80U /* set in a reply's type */

#define REQUEST_INFO 1U
#define REQUEST_BEGIN 2U
#define REQUEST_WRITE 3U
#define REQUEST_COMMIT 4U
#define REQUEST_NAME 5U
#define REQUEST_NOTES 6U
#define REQUEST_START 7U
#define REQUEST_AUDIO 8U
#define REQUEST_FLUSH 9U

/* A reply's status. Those between these are the core's sayso_status. */
#define STATUS_OK 0U
#define STATUS_DAMAGED 64U
#define STATUS_BAD_REQUEST 65U
#define STATUS_OUT_OF_ORDER 66U
#define STATUS_TOO_LARGE 67U
#define STATUS_FLASH_FAILED 68U
#define STATUS_NO_MODEL 69U

#endif
