/* With no sign-in, only this machine's own users may call, and not other sites' pages through
 * their browsers. */
#pragma once

#include "fcgi/request.h"

bool guard_admit(const struct request *request, struct error *err);
