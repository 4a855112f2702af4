/* Takes one request through its route's checks and handler, to the reply and the audit log. */
#pragma once

#include "fcgi/http/request.h"

/* Finds the route of a request that has just arrived, and returns the lane that serves it. This
 * never waits. Follow it with one of the other two functions, on any thread. */
enum lane dispatch_prepare(struct request *request);

/* Both answer the request, and release it. */
void dispatch(struct request *request, struct worker *worker);
void dispatch_refuse_as_busy(struct request *request, struct worker *worker);
