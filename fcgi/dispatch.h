/* Takes one request through the access checks to its route's handler. */
#pragma once

#include "fcgi/http/request.h"

/* Finds the request's route, enforces the route's policy, sends the reply or the error, and
 * releases the request. */
void dispatch(struct request *request);
