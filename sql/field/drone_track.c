#include "sql/field/drone_track.h"

#include <stdlib.h>

#include "sql/db/query.h"

/* Without a fix on each side, the nearest fix stands in if it is this close in time. */
enum { MAX_HOLD_MS = 5000 };

/* A fix this recent is used as it is. A drone moves only a few metres meanwhile, and reading the
 * next fix too would take half as long again. */
enum { RECENT_FIX_MS = 200 };

/* How many samples without a fix are passed over in search of one that has a fix. */
enum { MAX_SAMPLES_TRIED = 25 };

#define OF_DRONE                                                                                   \
    " FROM sample WHERE stream_id = (SELECT id FROM stream WHERE task_id = ?1 AND kind = 0)"       \
    " AND time BETWEEN ?2 AND ?3"

static const struct drone_pose UNKNOWN_POSE = {
    .place = { NAN, NAN }, .height_m = NAN, .roll = NAN, .pitch = NAN
};

static bool read_pose(struct drone_track *track, const struct sample *sample,
                      struct drone_pose *pose)
{
    const struct token *payload = sample_parse(sample, &track->payload);
    const struct token *attitude = token_member(payload, "attitude");
    const struct token *landed = token_member(payload, "landed");
    struct geo_point place;

    if (!payload_place(payload, &place)) {
        return false;
    }
    *pose = (struct drone_pose){
        .time_ms = sample->key.time_ms,
        .place = place,
        .height_m = token_number(token_member(token_member(payload, "position"), "height")),
        .roll = token_number(token_member(attitude, "roll")),
        .pitch = token_number(token_member(attitude, "pitch")),
        .is_landed = landed && landed->kind == TOKEN_BOOLEAN && landed->text[0] == 't',
    };
    /* As radians, such a roll or pitch would have the drone upside down. */
    track->is_in_degrees |= fabs(pose->roll) > M_PI / 2 || fabs(pose->pitch) > M_PI / 2 ||
                            fabs(token_number(token_member(attitude, "yaw"))) > 2 * M_PI + 0.01;
    return true;
}

/* Gives the first fix that the query finds, or a pose whose time is 0. */
static bool find_fix(struct drone_track *track, const char *sql, int64_t start_ms, int64_t end_ms,
                     struct drone_pose *pose, struct error *err)
{
    struct db_rows rows =
        db_query(track->db, sql,
                 DB_VALUES(db_integer(track->task_id), db_integer(start_ms),
                           db_integer(end_ms < track->until_ms ? end_ms : track->until_ms)));
    int tried = 0;

    *pose = UNKNOWN_POSE;
    for (bool found = false; !found && tried < MAX_SAMPLES_TRIED && db_next(&rows); tried++) {
        struct sample sample = { .key.time_ms = db_integer_at(&rows, 0) };
        sample.packed = db_blob_at(&rows, 1, &sample.packed_length);
        found = read_pose(track, &sample, pose);
    }
    track->lacked_samples |= tried == 0;
    if (pose->time_ms > track->latest_used_ms) {
        track->latest_used_ms = pose->time_ms;
    }
    return db_finish(&rows, err);
}

/* Leaves `after` equal to `before` if that is recent. */
static bool find_neighbours(struct drone_track *track, int64_t time_ms, struct error *err)
{
    bool is_known = track->before.time_ms && time_ms >= track->before.time_ms &&
                    time_ms <= track->known_until_ms;

    if (!is_known) {
        track->known_until_ms = time_ms;
        if (!find_fix(track, "SELECT time, members" OF_DRONE " ORDER BY time DESC",
                      time_ms - TRACK_MAX_GAP_MS, time_ms, &track->before, err)) {
            return false;
        }
    }
    if (time_ms - track->before.time_ms <= RECENT_FIX_MS) {
        track->after = track->before;
        return true;
    }
    return (is_known && track->after.time_ms > time_ms) ||
           find_fix(track, "SELECT time, members" OF_DRONE " ORDER BY time", time_ms + 1,
                    time_ms + TRACK_MAX_GAP_MS, &track->after, err);
}

static void interpolate(const struct drone_pose *before, const struct drone_pose *after,
                        int64_t time_ms, struct drone_pose *pose)
{
    double share = (double)(time_ms - before->time_ms) / (double)(after->time_ms - before->time_ms);
    struct geo_point from = before->place;
    double east_deg = remainder(after->place.longitude_deg - from.longitude_deg, 360);

    pose->place.latitude_deg =
        from.latitude_deg + share * (after->place.latitude_deg - from.latitude_deg);
    pose->place.longitude_deg = remainder(from.longitude_deg + share * east_deg, 360);
    pose->height_m = before->height_m + share * (after->height_m - before->height_m);
}

bool drone_track_pose_at(struct drone_track *track, int64_t time_ms, struct drone_pose *pose,
                         struct error *err)
{
    const struct drone_pose *before = &track->before;
    const struct drone_pose *after = &track->after;

    if (!find_neighbours(track, time_ms, err)) {
        return false;
    }
    const struct drone_pose *nearest =
        llabs(time_ms - before->time_ms) <= llabs(after->time_ms - time_ms) ? before : after;
    bool is_near = llabs(nearest->time_ms - time_ms) <= MAX_HOLD_MS;

    *pose = is_near ? *nearest : UNKNOWN_POSE;
    if (before->time_ms && after->time_ms > time_ms &&
        after->time_ms - before->time_ms <= TRACK_MAX_GAP_MS) {
        interpolate(before, after, time_ms, pose);
        pose->is_landed |= before->is_landed && after->is_landed;
    }
    /* A hole in the track may yet be backfilled. */
    track->lacked_samples |= after->time_ms - before->time_ms > MAX_HOLD_MS && before->time_ms;
    return true;
}

double drone_track_tilt_deg(const struct drone_track *track, const struct drone_pose *pose)
{
    double to_radians = track->is_in_degrees ? geo_radians(1) : 1;

    return geo_degrees(acos(cos(pose->roll * to_radians) * cos(pose->pitch * to_radians)));
}

bool drone_track_count_samples(const struct drone_track *track, int64_t start_ms, int64_t end_ms,
                               int64_t *count, struct error *err)
{
    end_ms += TRACK_MAX_GAP_MS;
    return db_select_integer(
        track->db, "SELECT count(*)" OF_DRONE,
        DB_VALUES(db_integer(track->task_id), db_integer(start_ms - TRACK_MAX_GAP_MS),
                  db_integer(end_ms < track->until_ms ? end_ms : track->until_ms)),
        count, err);
}

void drone_track_release(struct drone_track *track)
{
    payload_free(&track->payload);
}
