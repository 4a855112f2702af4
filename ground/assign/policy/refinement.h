/* Improves a search's routes for what the search itself leaves out or only estimates: deadlines,
 * and the place and time of each change of pack. Each step makes one small change, and then follows
 * every route from its start, so this suits hundreds of points better than thousands. */
#pragma once

#include "ground/assign/policy/search.h"

struct refinement_terms {
    long steps;
    double tolerance_s; /* at the first step; it falls to a hundredth */
    double swap_s;      /* on the pad, for a change of pack */
};

/* The bytes of zeroed memory that refinement_run needs. */
size_t refinement_bytes(const struct search *search);

/* Replaces the search's best routes with routes that miss fewer deadlines, or as many and finish
 * sooner. Takes no step if the best routes miss no deadline and need no fresh pack. */
void refinement_run(struct search *search, const struct refinement_terms *terms, void *memory);
