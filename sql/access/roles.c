#include "sql/access/roles.h"

#include <string.h>

static const char *const NAMES[] = { "anybody", "viewer", "operator", "admin" };

const char *role_name(enum role role)
{
    return NAMES[role];
}

enum role role_named(const char *name)
{
    enum role role = ROLE_ADMIN;

    while (role > ROLE_ANYBODY && strcmp(NAMES[role], name) != 0) {
        role--;
    }
    return role;
}
