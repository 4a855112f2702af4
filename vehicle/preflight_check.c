#include "vehicle/preflight_check.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "core/base/text.h"
#include "core/flight/battery_warning.h"
#include "core/telemetry/times.h"

enum { CLOCKS_AGREE_MS = 2000 };

struct findings {
    struct buffer *report;
    bool all_ok;
};

__attribute__((format(printf, 4, 5))) static void note(struct findings *findings, bool is_ok,
                                                       const char *part, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = text_format_list(format, arguments);
    va_end(arguments);
    buffer_append_format(findings->report, "%-4s  %-9s  %s\n", is_ok ? "ok" : "FAIL", part, text);
    findings->all_ok = findings->all_ok && is_ok;
    free(text);
}

static const char *explain_silence(const struct autopilot_link *link)
{
    if (link_hears_only_noise(link)) {
        return "bytes arrive, but they are not MAVLink: the baud rate or the protocol of the "
               "autopilot's port does not match";
    }
    return link->has_heard_mavlink
               ? "MAVLink arrives, but no autopilot's heartbeat: is the autopilot switched on?"
               : "no heartbeat: check the autopilot setting, the cable and its speed";
}

/* Returns false if there is no autopilot that the other checks could make sense of. */
static bool check_identity(const struct autopilot *autopilot, struct findings *findings)
{
    const struct firmware *firmware = &autopilot->identity.firmware;

    if (!autopilot->link.peer.system) {
        note(findings, false, "autopilot", "%s", explain_silence(&autopilot->link));
    } else if (firmware->support == FIRMWARE_REFUSED) {
        note(findings, false, "autopilot", "this is %s, and only %s is supported", firmware->name,
             autopilot->dialect->supported_firmware);
    } else if (identity_needs_signing(&autopilot->identity)) {
        note(findings, false, "autopilot",
             "the link is signed, and the autopilot ignores this program's unsigned messages: "
             "switch MAVLink signing off, or connect by USB");
    } else if (firmware->support == FIRMWARE_UNKNOWN) {
        note(findings, false, "autopilot",
             "it is heard, but has not answered a request for its version: check the wire that "
             "transmits to it");
    } else {
        note(findings, !autopilot->state.armed, "autopilot", "%s, system %d, %s", firmware->name,
             autopilot->link.peer.system, autopilot->state.armed ? "ARMED" : "disarmed");
        return true;
    }
    return false;
}

static void check_system_id(const struct autopilot_link *link, struct findings *findings)
{
    int own_id = link->heartbeat_writer.self.system;

    if (link_has_id_clash(link)) {
        note(findings, false, "system id",
             "component %d also uses %d, so the autopilot would not notice a dead computer: give "
             "that device another system id",
             link->clash.component, own_id);
    } else {
        note(findings, true, "system id", "%d, which nothing else is heard to use", own_id);
    }
}

static void check_prearm(const struct autopilot *autopilot, struct findings *findings)
{
    const struct prearm *prearm = &autopilot->prearm;

    if (autopilot_message_age_ms(autopilot, MAVLINK_SYS_STATUS) >= LINK_STALE_MS) {
        note(findings, false, "pre-arm", "the autopilot has not reported its checks");
    } else if (!prearm->is_enabled) {
        note(findings, false, "pre-arm", "the autopilot's checks are switched off: %s",
             autopilot->dialect->prearm_advice);
    } else if (!prearm->passes) {
        note(findings, false, "pre-arm", "the autopilot will not arm: %s",
             *prearm->reasons ? prearm->reasons : "it has given no reason yet");
    } else if (autopilot->mode != FLIGHT_MODE_GUIDED || !prearm->is_settled) {
        note(findings, false, "pre-arm",
             "the checks have not yet run in guided mode, in which the vehicle arms");
    } else {
        note(findings, true, "pre-arm", "the autopilot would arm in guided mode");
    }
}

static void check_parameters(const struct preflight_check *check, struct findings *findings)
{
    const struct parameters *parameters = &check->autopilot->parameters;
    const struct planner_memory *memory = &check->autopilot->planner_memory;

    for (size_t i = 0; i < parameters->facts.rule_count; i++) {
        struct buffer text = { 0 };
        bool is_safe = parameters_describe(parameters, i, &text);
        if (text.length > 0) {
            note(findings, is_safe, "parameter", "%s", text.data);
        }
        buffer_free(&text);
    }
    if (!geofence_is_current(check->geofence)) {
        note(findings, false, "parameter",
             "the fence cannot be judged, as the site's zones have not arrived from the ground");
    }
    if (memory->needed_bytes > 0) {
        note(findings, planner_memory_is_enough(memory), "parameter",
             "a return round the site's zones can take %zu KB of the autopilot's memory, and it "
             "has reported %zu KB free",
             (memory->needed_bytes + 1023) / 1024, memory->free_bytes / 1024);
    }
    if (!check->config->sets_parameters && parameters_could_be_corrected(parameters)) {
        note(findings, false, "parameter", "--set-parameters corrects most of these parameters");
    }
}

static void check_position(const struct autopilot *autopilot, struct findings *findings)
{
    const struct flight_state *state = &autopilot->state;
    const struct gps_state *gps = &state->gps;
    struct buffer quality = { 0 };

    buffer_append_text(&quality, "");
    if (!isnan(gps->satellites)) {
        buffer_append_format(&quality, "; %.0f satellites", gps->satellites);
    }
    if (gps->has_fix && !isnan(gps->hdop)) {
        buffer_append_format(&quality, "; HDOP %.2f", gps->hdop);
    }
    if (gps->has_fix && !isnan(gps->horizontal_accuracy_m)) {
        buffer_append_format(&quality, "; accuracy %.1f m", gps->horizontal_accuracy_m);
    }
    if (autopilot_doubts_position(autopilot)) {
        note(findings, false, "position", "%s%s", autopilot->trust.cause, quality.data);
    } else if (autopilot_is_ready(autopilot)) {
        note(findings, true, "position", "%.7f, %.7f%s", state->place.latitude_deg,
             state->place.longitude_deg, quality.data);
    } else {
        note(findings, false, "position",
             "the autopilot does not report its state: check the cable in both directions");
    }
    buffer_free(&quality);
}

static void check_height(const struct preflight_check *check, struct findings *findings)
{
    const struct gps_state *gps = &check->autopilot->state.gps;
    double needed_m = height_check_launch_accuracy_m(check->readiness->heights);

    if (!gps->has_fix) {
        note(findings, false, "height", "unknown until the GPS has a fix");
    } else if (isnan(gps->vertical_accuracy_m)) {
        note(findings, true, "height",
             "the GPS states no vertical accuracy, so only its fix is judged");
    } else {
        bool is_ok = gps->vertical_accuracy_m <= needed_m;
        note(findings, is_ok, "height",
             "the GPS altitude is accurate to %.1f m, and this layer-spacing needs %.1f m%s",
             gps->vertical_accuracy_m, needed_m,
             is_ok ? ""
                   : ": give the GPS more open sky, or widen layer-spacing on the ground and on "
                     "every vehicle");
    }
}

static void check_battery(const struct preflight_check *check, struct findings *findings)
{
    const struct autopilot *autopilot = check->autopilot;
    const struct gauge *gauge = &autopilot->gauge;
    const char *warning = battery_warning_text(gauge_warning(gauge));
    double level_pct = gauge_level_pct(gauge);
    const char *source = autopilot->has_pack_setting ? "the battery-pack setting"
                                                     : autopilot->dialect->pack_parameters;

    if (gauge_warning(gauge) == BATTERY_WARNING_WRONG_PACK) {
        note(findings, false, "battery", "unknown as a %s (from %s), because %s",
             pack_name(gauge->pack).text, source, warning);
    } else if (isnan(level_pct) && warning) {
        note(findings, false, "battery", "unknown, because %s", warning);
    } else if (isnan(level_pct)) {
        note(findings, false, "battery", "unknown: set up the autopilot's battery monitor and %s",
             autopilot->dialect->battery_capacity_parameter);
    } else {
        note(findings, level_pct > check->config->limits.reserve_pct, "battery",
             "%.0f%% at %.1f V, as a %s (from %s); a full pack flies %.0f s%s%s", level_pct,
             autopilot->state.battery_v, pack_name(gauge->pack).text, source,
             gauge->record.endurance_s, warning ? "; " : "", warning ? warning : "");
    }
}

static void check_autopilot(const struct preflight_check *check, struct findings *findings)
{
    const struct autopilot *autopilot = check->autopilot;

    if (!check_identity(autopilot, findings)) {
        return;
    }
    check_system_id(&autopilot->link, findings);
    check_prearm(autopilot, findings);
    check_position(autopilot, findings);
    check_height(check, findings);
    check_battery(check, findings);
    check_parameters(check, findings);
}

static void check_radio(const struct preflight_check *check, struct findings *findings)
{
    const struct mesh_counts *counts = check->radio_counts;
    int64_t gps_offset_ms = check->autopilot->gps_offset_ms;
    int64_t fleet_ms = vehicle_clock_fleet_ms(check->clock);

    if (check->ground->has_other_settings) {
        note(findings, false, "radio",
             "the ground has different settings for slots, slot-ms, share-heights, shared-top or "
             "ceiling");
        return;
    }
    if (check->ground->has_other_spacing) {
        note(findings, false, "radio", "the ground has a different layer-spacing");
        return;
    }
    if (readiness_has_duplicate_id(check->readiness)) {
        note(findings, false, "radio", "another vehicle has this id");
        return;
    }
    if (!vehicle_clock_is_locked(check->clock)) {
        note(findings, false, "radio",
             counts->garbage
                 ? "datagrams arrive, but fail authentication with this " MESH_KEY_FILE
                 : "the ground is not heard: is it running, on the same radio setting?");
        if (check->config->mesh.schedule.is_slow) {
            note(findings, false, "radio",
                 "both radios of a pair need the same NETID and air speed, and each radio's serial "
                 "speed must match the baud rate in its radio setting");
        }
        note(findings, false, "clock", "unknown until the ground is heard");
        return;
    }
    note(findings, check->ground->was_heard, "radio",
         check->ground->was_heard
             ? "the ground and this vehicle hear each other"
             : "the ground does not hear this vehicle: does it have a slot for this id?");
    if (check->ground->has_bad_radio) {
        note(findings, false, "radio",
             "it is late, or shared wrongly: each vehicle needs a pair of radios with its own "
             "NETID, "
             "or a channel that all hear; `bandada fleet` on the ground names the cause");
    }
    int64_t apart_ms = gps_offset_ms ? fleet_ms - check->clock->now_ms - gps_offset_ms : 0;
    if (llabs(apart_ms) > CLOCKS_AGREE_MS) {
        note(findings, false, "clock",
             "the ground's clock is %+.1f s from GPS time: correct the ground's clock",
             (double)apart_ms / 1000);
    } else {
        note(findings, true, "clock", "%s, from the ground%s", time_to_text(fleet_ms).text,
             gps_offset_ms ? "; the GPS agrees" : "");
    }
}

static void check_terrain(const struct preflight_check *check, struct findings *findings)
{
    const struct vehicle_config *config = check->config;

    if (!received_terrain_allows_take_off(check->readiness->terrain)) {
        note(findings, false, "terrain",
             "the site's terrain has not yet arrived and been saved: give the check longer with "
             "--wait, and check that the data folder can be written");
    } else if (!readiness_allows_pad_height(check->readiness)) {
        note(findings, false, "terrain",
             "pad-height must be from -100 to 25 m, unless the site has an elevation model");
    } else if (config->limits.has_terrain) {
        note(findings, true, "terrain",
             "a copy in cells of %.0f m; with a lift of %d m, the vehicle returns at %.0f m",
             config->terrain->cell_m, config->limits.lift_m, config_return_height_m(config));
    }
}

static void check_sensors(const struct sensor_checks *checks, struct findings *findings)
{
    const struct equipment *equipment = &checks->inventory->equipment;

    for (size_t i = 0; i < equipment->sensor_count; i++) {
        if (*checks->inventory->problems[i]) {
            note(findings, false, "sensor", "%s", checks->inventory->problems[i]);
        } else if (!checks->inventory->bindings->config->sensors.items[i].driver) {
            note(findings, false, "sensor", "instrument is set, but sensor names no driver for it");
        }
    }
    for (size_t i = 0; i < equipment->magnitude_count; i++) {
        const struct sensor_check *outcome = &checks->outcomes[i];
        if (*outcome->finding) {
            note(findings, outcome->works, "sensor", "%s", outcome->finding);
        } else {
            note(findings, false, "sensor", "no reading of %s yet", equipment->magnitudes[i].name);
        }
    }
    if (equipment->sensor_count == 0) {
        note(findings, true, "sensor",
             "none is set, so the vehicle gets only work that needs none");
    }
}

/* No picture is taken, because it would put a stray file on the camera's card. */
static void check_camera(const struct autopilot *autopilot, struct findings *findings)
{
    struct camera_setup setup = camera_describe(&autopilot->camera);
    const char *mount = autopilot_has_gimbal(autopilot) ? "in a gimbal" : "with no gimbal";

    if (!autopilot_has_camera(autopilot)) {
        return;
    }
    if (isnan(setup.horizontal_fov_deg + setup.vertical_fov_deg)) {
        note(findings, true, "camera", "%s; for surveys, %s", mount,
             autopilot->dialect->camera->fov_advice);
    } else {
        note(findings, true, "camera", "%s; it sees %g by %g degrees", mount,
             setup.horizontal_fov_deg, setup.vertical_fov_deg);
    }
}

/* The mode is asked for only once, so that a pilot can change it back. */
void preflight_check_prepare(struct autopilot *autopilot)
{
    if (autopilot->state.armed) {
        autopilot_cancel_request(autopilot);
    } else if (parameters_are_complete(&autopilot->parameters) &&
               autopilot->request.state == REQUEST_NONE) {
        autopilot_request_mode(autopilot, FLIGHT_MODE_GUIDED);
    }
}

bool preflight_check_report(const struct preflight_check *check, struct buffer *report)
{
    struct findings findings = { report, true };

    check_autopilot(check, &findings);
    check_radio(check, &findings);
    check_terrain(check, &findings);
    check_sensors(check->sensors, &findings);
    check_camera(check->autopilot, &findings);
    return findings.all_ok;
}
