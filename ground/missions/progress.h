/* The open mission: which of its points remain. */
#pragma once

#include "ground/state.h"

/* NULL unless the point is one of the open mission's that remain. */
struct open_point *progress_find_point(const struct ground *ground, int64_t point_id);

bool progress_point_is_taken(struct ground *ground, int64_t point_id);

/* These can end the open mission, and invalidate pointers to its points. */
void progress_point_measured(struct ground *ground, int64_t mission_id, int64_t point_id);
void progress_attempt_failed(struct ground *ground, int64_t point_id, const char *reason);
void progress_drop_mission(struct ground *ground); /* whose points the store has closed already */
void progress_give_up_unreachable(struct ground *ground);
void progress_give_up_all(struct ground *ground, const char *code, const char *reason);
