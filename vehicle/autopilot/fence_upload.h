/* Uploads a fence to the autopilot, and repeats the upload until it is accepted. A fence upload can
 * run at the same time as a request. */
#pragma once

#include "core/mavlink/fence_items.h"
#include "vehicle/autopilot/link.h"

/* Zeroed, it has nothing to upload. */
struct fence_upload {
    bool is_pending;
    struct fence_items items;
    bool sent_last_item;
    int64_t repeat_ms; /* when to start over; 0 until the upload has been opened */
};

/* Replaces any upload that is pending. */
void fence_upload_begin(struct fence_upload *upload, const struct zones *zones);

void fence_upload_hear(struct fence_upload *upload, struct autopilot_link *link,
                       const struct mavlink_message *message);
void fence_upload_tend(struct fence_upload *upload, struct autopilot_link *link);
