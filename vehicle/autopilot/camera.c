#include "vehicle/autopilot/camera.h"

#include <stdio.h>
#include <string.h>

#include "core/base/text.h"

enum { REPEAT_MS = 500, TIMEOUT_MS = 8000, STORING_MS = 3000, LONGEST_INTERVAL_S = 60 };

void camera_init(struct camera *camera, const struct camera_dialect *dialect,
                 const struct gimbal *gimbal)
{
    *camera = (struct camera){ .dialect = dialect, .gimbal = gimbal };
    device_search_init(&camera->search, MAVLINK_CAMERA_INFORMATION, dialect->camera_parameters);
}

struct camera_setup camera_describe(const struct camera *camera)
{
    return camera->dialect->camera_setup(camera->search.values);
}

bool camera_is_fitted(const struct camera *camera)
{
    return device_search_has_found(&camera->search) && camera_describe(camera).is_fitted;
}

static void confirm(struct camera *camera, struct picture picture)
{
    if (camera->confirmed_count < CAMERA_MAX_PICTURES) {
        camera->confirmed[camera->confirmed_count++] = picture;
    }
}

static void fail(struct camera *camera, const char *failure)
{
    camera->step = CAMERA_IDLE;
    camera->state = REQUEST_FAILED;
    camera->failure = failure;
}

static void succeed(struct camera *camera)
{
    text_copy(camera->picture.file, sizeof camera->picture.file,
              camera->is_stored ? camera->stored_file : "");
    confirm(camera, camera->picture);
    camera->step = CAMERA_IDLE;
    camera->state = REQUEST_DONE;
    if (camera->is_off_aim) { /* the picture is on the card, so it is confirmed all the same */
        fail(camera, "the gimbal left its aim as the picture was taken");
    }
}

static void ask_for_record(struct camera *camera, struct autopilot_link *link)
{
    camera->has_asked = true;
    camera->repeat_ms = link->now_ms + REPEAT_MS;
    link_request_message(link, camera->dialect->record_message);
}

static void trigger(struct camera *camera, struct autopilot_link *link)
{
    camera->step = CAMERA_TRIGGERED;
    camera->has_asked = false;
    camera->triggered_ms = link->now_ms;
    camera->repeat_ms = link->now_ms + REPEAT_MS;
    link_send(link, link_address_command(link, camera->dialect->trigger));
}

static struct picture picture_of_record(const struct camera *camera, int64_t taken_ms)
{
    const struct picture_record *record = &camera->record;

    return (struct picture){
        .taken_ms = taken_ms,
        .image_index = record->image_index - camera->failed_count,
        .place = record->place,
        .altitude_m = record->altitude_m,
        .above_home_m = record->above_home_m,
        .attitude = gimbal_camera_attitude(camera->gimbal, record->aircraft),
    };
}

/* A record that had to be asked for is late, so the picture is dated by its trigger. */
static void take_requested_picture(struct camera *camera, int64_t now_ms)
{
    camera->picture = picture_of_record(camera, camera->has_asked ? camera->triggered_ms : now_ms);
    camera->last_picture_ms = now_ms;
    camera->is_off_aim = camera->gimbal->is_off_aim;
    if (camera_describe(camera).speaks_mavlink && !camera->is_camera_mute && !camera->is_stored) {
        camera->step = CAMERA_STORING;
        camera->deadline_ms = now_ms + STORING_MS;
    } else {
        succeed(camera);
    }
}

static void take_record(struct camera *camera, struct autopilot_link *link,
                        const struct picture_record *record)
{
    bool has_new_picture =
        camera->has_record && record->stamp && record->stamp != camera->record.stamp;
    bool has_new_trigger = record->trigger_count != camera->record.trigger_count;
    bool may_trigger = camera->has_asked && gimbal_aim_state(camera->gimbal) == REQUEST_DONE;

    if (record->trigger_count < camera->record.trigger_count) {
        camera->failed_count = 0; /* the autopilot has rebooted */
    }
    camera->record = *record;
    camera->has_record = true;
    if (camera->step == CAMERA_COUNTING && may_trigger) {
        trigger(camera, link);
    } else if (camera->step == CAMERA_TRIGGERED && has_new_picture) {
        take_requested_picture(camera, link->now_ms);
    } else if (camera->step == CAMERA_TRIGGERED) {
        camera->has_fired |= has_new_trigger;
        if (may_trigger && !camera->has_fired && camera->state == REQUEST_PENDING) {
            trigger(camera, link);
        }
    } else if (has_new_picture) {
        camera->last_picture_ms = link->now_ms;
        confirm(camera, picture_of_record(camera, link->now_ms));
    }
}

void camera_hear(struct camera *camera, struct autopilot_link *link,
                 const struct mavlink_message *message)
{
    const struct mavlink_command_ack *ack = &message->as.command_ack;
    struct picture_record record;

    device_search_hear(&camera->search, link, message);
    if (camera->dialect->read_record(message, &record)) {
        take_record(camera, link, &record);
    } else if (message->id == MAVLINK_COMMAND_ACK && camera->step == CAMERA_TRIGGERED &&
               ack->command == camera->dialect->trigger.command &&
               link_is_for_us(link, ack->target_system, ack->target_component)) {
        camera->is_refused = ack->result != MAV_RESULT_ACCEPTED;
        camera->has_fired |= !camera->is_refused;
    }
}

/* Keeps the last part of the path, unless it would have to be cut short. */
static void take_file_name(struct camera *camera, const struct mavlink_camera_image_captured *image)
{
    char url[sizeof image->file_url + 1];

    snprintf(url, sizeof url, "%.*s", (int)sizeof image->file_url, image->file_url);

    const char *slash = strrchr(url, '/');
    const char *name = slash ? slash + 1 : url;
    text_copy(camera->stored_file, sizeof camera->stored_file,
              strlen(name) < sizeof camera->stored_file ? name : "");
}

void camera_overhear(struct camera *camera, const struct autopilot_link *link,
                     const struct mavlink_message *message)
{
    if (message->id != MAVLINK_CAMERA_IMAGE_CAPTURED ||
        message->sender.system != link->peer.system ||
        message->sender.component != MAV_COMP_ID_CAMERA) {
        return;
    }
    camera->is_camera_mute = false;
    camera->is_stored = message->as.camera_image_captured.capture_result == 1;
    take_file_name(camera, &message->as.camera_image_captured);
    camera->failed_count += !camera->is_stored && camera->has_record;
    if (camera->is_stored && camera->step == CAMERA_STORING) {
        succeed(camera);
    } else if (!camera->is_stored && camera->step >= CAMERA_TRIGGERED) {
        camera->has_record = camera->step == CAMERA_STORING; /* a late record is of no picture */
        fail(camera, "the camera says that it failed to take the picture");
    }
}

static const char *reason_for_failure(const struct camera *camera)
{
    if (camera->has_fired) {
        return "the autopilot triggered the camera, but no picture was confirmed";
    }
    return camera->is_refused ? "the autopilot refused to take a picture"
                              : "the autopilot did not answer when asked to take a picture";
}

/* The gimbal has a time limit of its own. */
static void await_aim(struct camera *camera, int64_t now_ms)
{
    if (gimbal_aim_state(camera->gimbal) == REQUEST_FAILED) {
        fail(camera, camera->gimbal->failure);
    } else if (camera->deadline_ms < now_ms + TIMEOUT_MS) {
        camera->deadline_ms = now_ms + TIMEOUT_MS;
    }
}

void camera_tend(struct camera *camera, struct autopilot_link *link, bool is_armed)
{
    device_search_tend(&camera->search, link, is_armed);
    if (camera->step == CAMERA_STORING && link->now_ms >= camera->deadline_ms) {
        camera->is_camera_mute = true; /* the autopilot's word is then all that there is */
        succeed(camera);
    } else if (camera->step == CAMERA_COUNTING &&
               gimbal_aim_state(camera->gimbal) != REQUEST_DONE) {
        await_aim(camera, link->now_ms);
    } else if (camera->step == CAMERA_COUNTING || camera->step == CAMERA_TRIGGERED) {
        if (link->now_ms >= camera->deadline_ms) {
            fail(camera, reason_for_failure(camera));
        } else if (link->now_ms >= camera->repeat_ms) {
            ask_for_record(camera, link);
        }
    }
}

void camera_shoot(struct camera *camera, struct autopilot_link *link)
{
    double interval_s = fmin(camera_describe(camera).least_picture_interval_s, LONGEST_INTERVAL_S);
    int64_t ready_ms = camera->last_picture_ms + (int64_t)ceil(1000 * interval_s);

    camera->state = REQUEST_PENDING;
    camera->step = CAMERA_COUNTING;
    camera->has_asked = camera->has_fired = camera->is_refused = camera->is_stored = false;
    camera->repeat_ms = ready_ms > link->now_ms ? ready_ms : link->now_ms;
    camera->deadline_ms = camera->repeat_ms + TIMEOUT_MS;
    if (link->now_ms >= ready_ms) {
        ask_for_record(camera, link);
    }
}

void camera_release(struct camera *camera)
{
    camera->state = REQUEST_NONE;
    if (camera->step == CAMERA_COUNTING) {
        camera->step = CAMERA_IDLE;
    }
}

bool camera_is_busy(const struct camera *camera)
{
    return camera->step != CAMERA_IDLE;
}

void camera_forget_pictures(struct camera *camera)
{
    camera->confirmed_count = 0;
}

bool camera_collect(struct camera *camera, struct picture *picture)
{
    if (camera->confirmed_count == 0) {
        return false;
    }
    *picture = camera->confirmed[0];
    memmove(camera->confirmed, camera->confirmed + 1, --camera->confirmed_count * sizeof *picture);
    return true;
}
