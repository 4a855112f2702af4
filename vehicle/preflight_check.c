#include "vehicle/preflight_check.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "core/base/text.h"
#include "core/telemetry/times.h"
#include "vehicle/state.h"

enum { CLOCKS_AGREE_MS = 2000 };

struct findings {
    struct buffer *report;
    bool all_well;
};

__attribute__((format(printf, 4, 5))) static void note(struct findings *findings, bool is_well,
                                                       const char *part, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = text_format_list(format, arguments);
    va_end(arguments);
    buffer_append_format(findings->report, "%-4s  %-9s  %s\n", is_well ? "ok" : "FAIL", part, text);
    findings->all_well = findings->all_well && is_well;
    free(text);
}

static void inspect_autopilot(const struct vehicle *vehicle, struct findings *findings)
{
    const struct autopilot *autopilot = &vehicle->autopilot;
    const struct flight_state *state = &autopilot->state;
    char text[160];

    if (!autopilot->address.system) {
        note(findings, false, "autopilot",
             "no heartbeat: check the autopilot setting, the cable and its speed");
        return;
    }
    note(findings, !state->armed, "autopilot", "system %d, %s", autopilot->address.system,
         state->armed ? "ARMED" : "disarmed");
    if (autopilot_is_ready(autopilot)) {
        note(findings, true, "position", "%.7f, %.7f", state->place.latitude_deg,
             state->place.longitude_deg);
    } else {
        note(findings, false, "position",
             "none yet: it needs open sky, and a minute after power-up");
    }
    if (isnan(state->battery_pct)) {
        note(findings, false, "battery", "unknown: it needs a monitor and BATT_CAPACITY");
    } else {
        note(findings, state->battery_pct > vehicle->config.limits.reserve_pct, "battery", "%.0f%%",
             state->battery_pct);
    }
    for (size_t i = 0; i < PARAMETER_COUNT; i++) {
        bool is_right = parameters_describe(&autopilot->parameters, autopilot->writer.self, i, text,
                                            sizeof text);
        note(findings, is_right, "parameter", "%s", text);
    }
    if (!vehicle->config.sets_parameters &&
        !parameters_are_safe(&autopilot->parameters, autopilot->writer.self)) {
        note(findings, false, "parameter", "--set-parameters puts most of these right");
    }
}

static void inspect_radio(const struct vehicle *vehicle, struct findings *findings)
{
    const struct mesh_counts *counts = &vehicle->node.counts;
    int64_t gps_offset_ms = vehicle->autopilot.gps_offset_ms;
    int64_t fleet_ms = vehicle_fleet_ms(vehicle);

    if (vehicle->has_other_settings) {
        note(findings, false, "radio",
             "the ground has other settings for slots, slot-ms, share-heights, shared-top or "
             "ceiling");
        return;
    }
    if (vehicle->now_ms < vehicle->twin_until_ms) {
        note(findings, false, "radio", "another vehicle has this id");
        return;
    }
    if (!clock_sync_is_sure(&vehicle->clock_sync, vehicle->now_ms)) {
        note(findings, false, "radio",
             counts->garbage
                 ? "datagrams come, but not sealed with this " MESH_KEY_FILE
                 : "the ground is not heard: is it running, on the same radio setting?");
        note(findings, false, "clock", "unknown until the ground is heard");
        return;
    }
    note(findings, vehicle->was_heard, "radio",
         vehicle->was_heard ? "the ground and this vehicle hear each other"
                            : "the ground does not hear us: has it a slot for this id?");
    int64_t apart_ms = gps_offset_ms ? fleet_ms - vehicle->now_ms - gps_offset_ms : 0;
    if (llabs(apart_ms) > CLOCKS_AGREE_MS) {
        note(findings, false, "clock", "the ground's is %+.1f s from the GPS: set the ground's",
             (double)apart_ms / 1000);
    } else {
        note(findings, true, "clock", "%s, from the ground%s", time_to_text(fleet_ms).text,
             gps_offset_ms ? "; the GPS agrees" : "");
    }
}

bool preflight_check_report(const struct vehicle *vehicle, struct buffer *report)
{
    struct findings findings = { report, true };

    inspect_autopilot(vehicle, &findings);
    inspect_radio(vehicle, &findings);
    note(&findings, vehicle->sensor_works, "sensor", "%s",
         *vehicle->sensor_finding ? vehicle->sensor_finding : "no reading yet");
    return findings.all_well;
}
