/* Reads and writes the bytes of a request: over FastCGI or, if `fcgi` is NULL, through the
 * environment and standard streams of a CGI program. */
#pragma once

#include <fcgiapp.h>
#include <stdbool.h>
#include <stddef.h>

struct transport {
    FCGX_Request *fcgi;
    bool is_handed_over; /* see transport_hand_over */
};

/* Returns the CGI variables as NAME=VALUE strings, ending with NULL. */
char **transport_variables(const struct transport *transport);

/* Returns how many bytes were read. */
size_t transport_read(struct transport *transport, char *bytes, size_t length);
/* Whether the body has ended because the connection broke. */
bool transport_has_failed(const struct transport *transport);
bool transport_write(struct transport *transport, const char *bytes, size_t length);

/* Returns the FastCGI request, which the caller must finish and free. */
FCGX_Request *transport_hand_over(struct transport *transport);

/* Waits for `wait_ms`. Returns false as soon as the client disconnects. */
bool transport_wait_while_connected(const struct transport *transport, int wait_ms);
