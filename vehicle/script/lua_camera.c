#include "vehicle/script/lua_camera.h"

#include <stdio.h>

#include "core/base/text.h"
#include "vehicle/script/reports.h"

static const double STRAIGHT_DOWN_DEG = -90;

/* The aircraft is at fault and not the script, so no older version of the script is tried. */
static int fail(lua_State *lua, const char *format, ...) __attribute__((format(printf, 2, 3)));

static int fail(lua_State *lua, const char *format, ...)
{
    char reason[160];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    bindings_of(lua)->run.camera.has_failed = true;
    lua_pushstring(lua, reason);
    return lua_error(lua);
}

static struct autopilot *check_camera(lua_State *lua)
{
    struct bindings *bindings = bindings_of(lua);

    bindings->run.camera.has_failed = false;
    if (!autopilot_has_camera(bindings->autopilot)) {
        fail(lua, "this aircraft has no camera");
    }
    return bindings->autopilot;
}

static struct autopilot *check_may_command(lua_State *lua)
{
    if (!lua_isyieldable(lua)) {
        luaL_error(lua, "the camera can be commanded only from the protocol's function");
    }
    if (bindings_of(lua)->run.flight.order.kind != ORDER_MEASURE) {
        luaL_error(lua, "only an order for work may use the camera");
    }
    return check_camera(lua);
}

struct aim {
    double pitch_deg;
    double heading_deg; /* NAN to follow the nose */
};

static struct aim check_aim(lua_State *lua, const struct gimbal *gimbal, double pitch_deg)
{
    const struct aim aim = { pitch_deg, script_optional_field(lua, 1, "heading", NAN) };

    if (!gimbal_is_fitted(gimbal)) {
        if (fabs(aim.pitch_deg - STRAIGHT_DOWN_DEG) > 0 || !isnan(aim.heading_deg)) {
            fail(lua, "this aircraft has no gimbal, so its camera can only look straight down");
        }
    } else if (!isnan(aim.pitch_deg) && !gimbal_can_pitch_to(gimbal, aim.pitch_deg)) {
        fail(lua, "the gimbal pitches from %.0f to %.0f degrees, and not to %g",
             geo_degrees(gimbal->limits.pitch_min), geo_degrees(gimbal->limits.pitch_max),
             aim.pitch_deg);
    } else if (!isnan(aim.heading_deg) && !gimbal_can_pan(gimbal)) {
        fail(lua, "the gimbal cannot pan, so it cannot be given a heading");
    }
    return aim;
}

static void check_field_of_view(lua_State *lua, const char *key, double own_deg)
{
    double wanted_deg = script_optional_field(lua, 1, key, NAN);

    if (!isnan(wanted_deg) && isnan(own_deg)) {
        fail(lua, "the camera's field of view is unknown: %s",
             bindings_of(lua)->autopilot->dialect->camera->fov_advice);
    }
    if ((float)wanted_deg > (float)own_deg) {
        fail(lua, "the camera's %s is only %g degrees, and not %g", key, own_deg, wanted_deg);
    }
}

/* `known` has the names, separated by spaces. */
static void check_options(lua_State *lua, const char *function, const char *known)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    for (lua_pushnil(lua); lua_next(lua, 1); lua_pop(lua, 2)) {
        const char *key = luaL_tolstring(lua, -2, NULL);
        if (!text_is_listed(key, known)) {
            luaL_error(lua, "%s has no option '%s'; it takes: %s", function, key, known);
        }
    }
}

static int check(lua_State *lua)
{
    const struct autopilot *autopilot = check_camera(lua);
    struct camera_setup setup = camera_describe(&autopilot->camera);

    check_options(lua, "camera.check", "pitch heading horizontal_fov vertical_fov interval");
    check_aim(lua, &autopilot->gimbal, script_optional_field(lua, 1, "pitch", NAN));
    check_field_of_view(lua, "horizontal_fov", setup.horizontal_fov_deg);
    check_field_of_view(lua, "vertical_fov", setup.vertical_fov_deg);
    if ((float)script_optional_field(lua, 1, "interval", NAN) <
        (float)setup.least_picture_interval_s) {
        fail(lua, "the camera needs an interval of at least %g s", setup.least_picture_interval_s);
    }
    return 0;
}

static int describe(lua_State *lua)
{
    const struct autopilot *autopilot = bindings_of(lua)->autopilot;
    struct camera_setup setup = camera_describe(&autopilot->camera);

    if (!autopilot_has_camera(autopilot)) {
        lua_pushnil(lua);
        return 1;
    }
    lua_newtable(lua);
    script_set_number(lua, "horizontal_fov", setup.horizontal_fov_deg);
    script_set_number(lua, "vertical_fov", setup.vertical_fov_deg);
    script_set_number(lua, "interval", setup.least_picture_interval_s);
    script_set_boolean(lua, "gimbal", autopilot_has_gimbal(autopilot));
    script_set_boolean(lua, "pans",
                       autopilot_has_gimbal(autopilot) && gimbal_can_pan(&autopilot->gimbal));
    return 1;
}

static int await_gimbal(lua_State *lua, int status, lua_KContext unused)
{
    const struct gimbal *gimbal = &bindings_of(lua)->autopilot->gimbal;

    (void)status;
    if (gimbal->state == REQUEST_PENDING) {
        return lua_yieldk(lua, 0, unused, await_gimbal);
    }
    return gimbal->state == REQUEST_FAILED ? fail(lua, "%s", gimbal->failure) : 0;
}

static int point(lua_State *lua)
{
    struct autopilot *autopilot = check_may_command(lua);

    check_options(lua, "camera.point", "pitch heading");

    struct aim aim = check_aim(lua, &autopilot->gimbal, script_check_field(lua, 1, "pitch"));
    if (!autopilot_has_gimbal(autopilot)) {
        return 0;
    }
    autopilot_point_gimbal(autopilot, aim.pitch_deg, aim.heading_deg);
    return await_gimbal(lua, LUA_OK, 0);
}

static struct mesh_shot shot_of(const struct bindings *bindings, const struct picture *picture)
{
    int64_t age_ms = bindings->autopilot->link.now_ms - picture->taken_ms;
    struct mesh_shot shot = {
        .time_ms = vehicle_clock_fleet_ms(bindings->clock) - age_ms,
        .position = { picture->place, picture->above_home_m + bindings->autopilot->pad_height_m,
                      picture->altitude_m },
        .roll_deg = geo_degrees(picture->attitude.roll_rad),
        .pitch_deg = geo_degrees(picture->attitude.pitch_rad),
        .yaw_deg = fmod(round(100 * geo_degrees(picture->attitude.yaw_rad)) + 36000, 36000) / 100,
        .image_index = picture->image_index,
    };

    text_copy(shot.file, sizeof shot.file, picture->file);
    return shot;
}

void lua_camera_report_pictures(struct bindings *bindings)
{
    struct picture picture;

    while (bindings->shot_owner.mission_id && result_queue_has_room(bindings->results, 1) &&
           autopilot_collect_picture(bindings->autopilot, &picture)) {
        const struct mesh_shot shot = shot_of(bindings, &picture);
        reports_add_shot(bindings, &shot);
    }
    if (!bindings->run.camera.has_shot && !camera_is_busy(&bindings->autopilot->camera)) {
        bindings->shot_owner = (struct shot_owner){ 0 };
    }
}

static int await_picture(lua_State *lua, int status, lua_KContext unused)
{
    const struct bindings *bindings = bindings_of(lua);
    const struct camera *camera = &bindings->autopilot->camera;

    (void)status;
    if (camera->state == REQUEST_PENDING) {
        return lua_yieldk(lua, 0, unused, await_picture);
    }
    if (camera->state == REQUEST_FAILED) {
        return fail(lua, "%s", camera->failure);
    }
    const struct mesh_shot shot = shot_of(bindings, &camera->picture);

    lua_newtable(lua);
    script_set_integer(lua, "index", shot.image_index);
    script_set_place(lua, shot.position.point);
    script_set_number(lua, "height", shot.position.height_m);
    script_set_number(lua, "roll", shot.roll_deg);
    script_set_number(lua, "pitch", shot.pitch_deg);
    script_set_number(lua, "yaw", shot.yaw_deg);
    return 1;
}

/* The camera may still be busy with the last picture of an order that was interrupted. */
static int shoot_when_idle(lua_State *lua, int status, lua_KContext unused)
{
    struct bindings *bindings = bindings_of(lua);
    struct autopilot *autopilot = check_may_command(lua);
    const struct mesh_order *order = &bindings->run.flight.order;

    (void)status;
    if (camera_is_busy(&autopilot->camera)) {
        return lua_yieldk(lua, 0, unused, shoot_when_idle);
    }
    reports_check_place(lua, bindings);
    reports_check_room(lua, bindings, 1);
    if (!gimbal_knows_attitude(&autopilot->gimbal, autopilot->link.now_ms)) {
        return fail(lua, "the gimbal does not report its attitude");
    }
    if (!bindings->run.camera.has_shot) {
        autopilot_forget_pictures(autopilot); /* earlier pictures are not this order's */
        bindings->shot_owner = (struct shot_owner){ order->mission_id, order->point_id };
        bindings->run.camera.has_shot = true;
    }
    autopilot_shoot(autopilot);
    return await_picture(lua, LUA_OK, 0);
}

static int shoot(lua_State *lua)
{
    return shoot_when_idle(lua, LUA_OK, 0);
}

static const luaL_Reg CAMERA_API[] = {
    { "describe", describe }, { "check", check }, { "point", point },
    { "shoot", shoot },       { NULL, NULL },
};

void lua_camera_open(lua_State *lua, struct bindings *bindings)
{
    bindings_define(lua, "camera", CAMERA_API, bindings);
}
