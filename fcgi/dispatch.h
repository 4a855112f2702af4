#pragma once

#include "fcgi/http/request.h"

/* Finds the request's route, checks what the route's row asks for, replies, and releases it. */
void dispatch(struct request *request);
