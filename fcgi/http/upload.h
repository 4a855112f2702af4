/* Receives a body that may be too large for memory, for a route that has `is_upload`. */
#pragma once

#include "fcgi/http/request.h"

/* Copies the body into a nameless file in the data folder, and sets request->upload_fd. */
bool upload_receive(struct request *request, size_t limit, struct error *err);
