/* Divides requests into lanes, so that requests of one kind cannot take the threads that another
 * kind needs. A lane serves a limited number of requests at once. Further requests wait in the
 * lane's queue, where they hold no thread. Any thread may call these functions. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "core/base/error.h"

enum lane {
    LANE_ORDINARY,
    LANE_STOP,     /* hold, recall, land, pause and abort */
    LANE_RELEASE,  /* release and resume, for which the ground may wait for its disk */
    LANE_MOVE,     /* manual control */
    LANE_FLEET,    /* the state of the drones */
    LANE_HEALTH,   /* the state of the server */
    LANE_FIELD,    /* estimates, which may wait for a model */
    LANE_PASSWORD, /* requests that hash a password */
    LANE_UPLOAD,   /* large files, which arrive as slowly as their clients send them */

    /* A request does not start in these lanes, but changes to them. They have no queue. */
    LANE_LONG,    /* long polls, and long deletions */
    LANE_SENDING, /* replies that are long enough for a slow reader to hold up */
    LANE_COUNT,
};

/* Make this the first member of a struct that holds the request. */
struct lane_entry {
    enum lane lane;
    struct lane_entry *next; /* for the queue's use */
};

enum lane_admission { LANE_ADMITTED, LANE_QUEUED, LANE_FULL };

struct lanes;

/* Each waiting request keeps a descriptor open. `spare_descriptors` limits how many requests wait
 * in all the queues together, but never keeps a stop out of its queue. */
struct lanes *lanes_new(size_t spare_descriptors);
void lanes_free(struct lanes *lanes);

/* After LANE_ADMITTED, the caller serves the request and then calls lanes_leave. After LANE_QUEUED,
 * the entry belongs to the queue, and the caller must not touch it. */
enum lane_admission lanes_enter(struct lanes *lanes, struct lane_entry *entry);

/* Takes a place in a lane that has no queue. Returns false if the lane is full. With `may_wait`, it
 * waits for as long as places keep changing hands, as they do in a burst but not behind stalled
 * clients. */
bool lanes_try_enter(struct lanes *lanes, enum lane lane, bool may_wait);

/* Gives up a place. If a request was waiting, it gets the place, and is returned to be served. */
struct lane_entry *lanes_leave(struct lanes *lanes, enum lane lane);

/* Undoes a lanes_leave that returned `entry`: the caller has its place again. */
void lanes_put_back(struct lanes *lanes, struct lane_entry *entry);
