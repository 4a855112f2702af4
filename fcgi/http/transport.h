/* How a request reaches us: over FastCGI or, with `fcgi` NULL, as a plain CGI program's one. */
#pragma once

#include <fcgiapp.h>
#include <stdbool.h>
#include <stddef.h>

struct transport {
    FCGX_Request *fcgi;
    bool is_handed_over; /* to the hub, which frees it */
};

/* NAME=VALUE, ending with NULL. */
char **transport_variables(const struct transport *transport);

/* Returns how many bytes there were. */
size_t transport_read(struct transport *transport, char *bytes, size_t length);
bool transport_write(struct transport *transport, const char *bytes, size_t length);

/* Returns the FastCGI request, which the caller must finish and free. */
FCGX_Request *transport_hand_over(struct transport *transport);

/* Waits so long, unless the client leaves. */
bool transport_stays(const struct transport *transport, int wait_ms);
