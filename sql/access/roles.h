/* The roles that a caller can have. Each role may do everything that the roles before it may do. */
#pragma once

#include <stdint.h>

enum role { ROLE_ANYBODY, ROLE_VIEWER, ROLE_OPERATOR, ROLE_ADMIN };

enum { CALLER_NAME_BYTES = 64 };

struct caller {
    enum role role;
    /* One of "user", "token", "nginx", "local" and "stranger" (who is trying to sign in). NULL for
     * an anonymous caller. */
    const char *kind;
    char name[CALLER_NAME_BYTES + 1];
    int64_t user_id;
};

const char *role_name(enum role role);

/* Returns ROLE_ANYBODY for any other name, such as the token roles "drone" and "site". */
enum role role_named(const char *name);
