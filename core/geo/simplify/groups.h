/* Finds the shapes that could be flown as one. The keep-out areas are joined two by two, the
 * cheapest pair first, into a tree of groups. Every group has versions of its own. */
#pragma once

#include "core/geo/simplify/versions.h"

struct group {
    struct zone zone;     /* its kind, and the highest of its tops */
    size_t first_outline; /* the earliest of its outlines */
    size_t outline_count; /* if more than 1, the group was joined from two earlier groups */
    size_t halves[2];
    bool is_joined; /* into a later group */
    struct versions versions;

    struct loop hull; /* a convex loop round a keep-out group */
    struct box box;
    double loss_m2; /* by the group as one shape, with as many corners as it likes */
};

struct groups {
    struct group *list;
    size_t count;
};

/* Leaves out the keep-out areas that forbid nothing more than another outline does. Release the
 * groups even after a failure. */
bool groups_build(struct groups *groups, const struct outlines *outlines, const struct worth *worth,
                  struct error *err);
void groups_release(struct groups *groups);
