/* Giving the autopilot a fence. This goes on beside any request, and is repeated until accepted. */
#pragma once

#include "core/mavlink/fence_items.h"

struct fence_upload {
    bool is_pending;
    struct fence_items items;
    bool sent_last_item;
    int64_t repeat_ms;
};

struct autopilot;

void fence_upload_begin(struct autopilot *autopilot, const struct zones *zones);

/* For autopilot.c. */
void fence_upload_hear(struct autopilot *autopilot, const struct mavlink_message *message);
void fence_upload_tend(struct autopilot *autopilot);
