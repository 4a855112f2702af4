/* Each role may do all that those before it may. */
#pragma once

#include <stdint.h>

enum role { ROLE_ANYBODY, ROLE_VIEWER, ROLE_OPERATOR, ROLE_ADMIN };

enum { CALLER_NAME_BYTES = 64 };

struct caller {
    enum role role;
    const char *kind; /* "user", "token", "nginx" or "local"; NULL for a stranger */
    char name[CALLER_NAME_BYTES + 1];
    int64_t user_id;
};

const char *role_name(enum role role);

/* ROLE_ANYBODY for any other name, such as that of a drone's token. */
enum role role_named(const char *name);
