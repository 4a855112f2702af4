#include "ground/missions/expiry.h"

#include "core/base/memory.h"

static const char MESSAGE[] = "The mission's deadline has passed.";

struct expiry_write {
    struct store_work work;
    struct expiry *expiry;
    int64_t time_ms;
};

static bool expire_one(struct store_work *work, struct db *db, struct error *err)
{
    int64_t time_ms = ((struct expiry_write *)work)->time_ms;

    return missions_expire_one(db, time_ms, &work->mission_id, err) &&
           missions_add_event(db,
                              &(struct mission_event){ work->mission_id, time_ms,
                                                       .code = "deadline_passed",
                                                       .message = MESSAGE },
                              err);
}

static void go_on(struct store_work *work, const struct error *failure)
{
    struct expiry *expiry = ((struct expiry_write *)work)->expiry;

    if (work->mission_id && !failure) {
        journal_log(work->mission_id, MESSAGE);
        expiry->is_wanted_again = true;
    }
    if (expiry->is_wanted_again) {
        expiry_start(expiry);
    }
}

void expiry_start(struct expiry *expiry)
{
    expiry->is_wanted_again = expiry->is_under_way;
    if (!expiry->is_under_way) {
        struct expiry_write *write = memory_new(1, sizeof *write);
        *write = (struct expiry_write){
            .work = { .run = expire_one, .finish = go_on, .is_pending = &expiry->is_under_way },
            .expiry = expiry,
            .time_ms = expiry->fleet->now_ms,
        };
        store_write(expiry->store, &write->work);
    }
}
