#include "ground/record/publish.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/mesh/sample.h"
#include "core/telemetry/topic.h"
#include "core/teleop/keys.h"
#include "ground/airspace/zone_sync.h"
#include "ground/assign/swarm_auction.h"
#include "ground/fleet/fleet_vehicle.h"
#include "ground/missions/progress.h"

enum { MOST_PLANNED = 30 };

static const double ON_THE_LINE_M = 3;

/* Takes over the topic and the payload. */
static void publish(const struct ground *ground, char *topic, json_t *payload)
{
    const struct ground_publisher *publisher = &ground->config.publisher;
    char *text = json_to_text(payload);

    publisher->publish(publisher->context, topic, text);
    free(text);
    free(topic);
    json_decref(payload);
}

void bridge_sample(const struct ground *ground, const struct stream_name *stream,
                   const struct mesh_status *status)
{
    if (stream->task_id) {
        publish(ground, topic_write(ground->config.topic_prefix, stream), sample_describe(status));
    }
}

static void append_leg(json_t *route, struct router *router, struct geo_point from,
                       struct geo_point to)
{
    size_t count = router_measure(router, from, to).turn_count;
    struct geo_point *turns = memory_new(count, sizeof *turns);

    router_list_turns(router, from, to, turns);
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(route, sample_describe_place(turns[i]));
    }
    json_array_append_new(route, sample_describe_place(to));
    free(turns);
}

/* What is left of its present order, as the ground expects it to be flown; or NULL. */
static json_t *describe_route(const struct ground *ground, const struct member *member)
{
    const struct vehicle_record *record = &member->record;
    const struct clearance *leg = &record->clearance;
    struct router *router =
        zone_routers_at(&ground->fences.routers, member_cruise_height_m(ground, member));
    struct geo_point here = member->status.position.point;
    bool goes_home = record->duty == DUTY_LANDING || record->duty == DUTY_RECALLED;
    json_t *route = json_array();

    if (member->online && record->point_id) {
        const struct geo_point way_in[] = { leg->from, record->pad, record->pad };
        if (leg->via_pad && geo_distance_m(here, record->pad) > ON_THE_LINE_M &&
            geo_distance_to_triangle_m(here, way_in) < ON_THE_LINE_M) {
            append_leg(route, router, here, record->pad);
            here = record->pad;
        }
        append_leg(route, router, here, leg->to);
    } else if (member->online && goes_home) {
        append_leg(route, router, here, record->pad);
    }
    return json_keep_if(json_array_size(route) > 0, route);
}

static json_t *describe_plan(const struct ground *ground, const struct member *member)
{
    const struct plan *plan = &ground->planning.latest;
    json_t *ids = call_holdings(ground, member, MOST_PLANNED);

    for (size_t i = 0; i < plan->step_count && json_array_size(ids) < MOST_PLANNED; i++) {
        const struct plan_step *step = &plan->steps[i];
        if (step->vehicle_id == member->record.id && step->point_id != member->record.point_id &&
            progress_find_point(ground, step->point_id)) {
            json_array_append_new(ids, json_integer(step->point_id));
        }
    }
    return json_keep_if(json_array_size(ids) > 0, ids);
}

static void add_teleop(json_t *described, const struct ground *ground, const struct member *member)
{
    const struct in_addr address = { htonl(member->teleop.address) };

    json_attach(described, "teleop",
                json_sprintf("tcp://%s:%u", inet_ntoa(address), member->teleop.port));
    if (!member->teleop.is_keyless) {
        json_attach(
            described, "teleopKey",
            json_string(teleop_keys_of(&ground->config.mesh.key, member->record.id).public_key));
    }
}

json_t *bridge_describe(struct ground *ground, const struct member *member)
{
    const struct vehicle_record *record = &member->record;
    json_t *described = json_pack("{s:I, s:b, s:b}", "droneId", (json_int_t)record->id, "online",
                                  member->online, "ready", member->online && member->status.ready);

    if (member->status.vehicle_id) {
        json_object_update_new(described, sample_describe(&member->status));
        json_attach(described, "landed", json_boolean(member->status.landed));
        json_attach(described, "link",
                    json_integer(member->online ? lround(100 * member->link_quality) : 0));
    }
    if (member->status.scripts_hash) {
        json_attach(described, "scriptsHash",
                    json_sprintf("%08" PRIx32, member->status.scripts_hash));
        json_attach(described, "scriptsMatch",
                    json_boolean(member->status.scripts_hash == ground->protocols_hash));
    }
    if (ground->fences.transfer.hash) {
        json_attach(described, "fenceAcknowledged",
                    json_boolean(fences_acknowledged(ground, member)));
    }
    if (member->teleop.address) {
        add_teleop(described, ground, member);
    }
    json_attach(described, "service", json_string(service_name(record->service)));
    json_attach(described, "hindrance", json_string(member_hindrance(ground, member)));
    json_attach(described, "pad", sample_describe_place(record->pad));
    json_attach(described, "missionId", json_integer_unless_zero(record->mission_id));
    json_attach(described, "taskId", json_integer_unless_zero(record->task_id));
    json_attach(described, "pointId", json_integer_unless_zero(record->point_id));
    if (ground->config.limits.shares_heights) {
        json_attach(described, "sharedHeight", json_real(member_cruise_height_m(ground, member)));
    }
    if (record->duty == DUTY_SWARM) {
        json_attach(described, "inSwarm", json_true());
    }
    json_attach(described, "givingWayTo",
                json_integer_unless_zero(member->online ? member->status.traffic.gives_way_to : 0));
    json_attach(described, "route", describe_route(ground, member));
    json_attach(described, "plan", describe_plan(ground, member));
    return described;
}

void bridge_fleet(struct ground *ground, const struct member *member)
{
    publish(ground,
            text_format("%s/fleet/%" PRIu32, ground->config.topic_prefix, member->record.id),
            bridge_describe(ground, member));
}

void bridge_reading(struct ground *ground, const struct mission_reading *reading)
{
    const struct mesh_measurement *measurement = &reading->measurement;
    const struct stream_name stream = { measurement->mission_id, reading->task_id, STREAM_SENSOR,
                                        reading->sensor_id };
    json_t *value = json_pack("{s:s, s:f, s:s}", "magnitude", measurement->magnitude, "value",
                              measurement->value, "unit", measurement->unit);

    json_attach(value, "sampleCount", json_integer_unless_zero(measurement->sample_count));
    json_attach(value, "spread", json_real_unless_nan(measurement->spread));
    json_attach(value, "tilt", json_real_unless_nan(measurement->tilt_deg));
    ground->journal.readings_on_their_way = true;
    publish(ground, topic_write(ground->config.topic_prefix, &stream),
            json_pack("{s:I, s:[o], s:o*, s:o*}", "time", (json_int_t)measurement->time_ms,
                      "values", value, "pointId", json_integer_unless_zero(measurement->point_id),
                      "position", sample_describe_position(&measurement->position)));
}

void bridge_mission(const struct ground *ground, int64_t mission_id)
{
    struct error err;
    json_t *mission = missions_results(ground->config.fleet, mission_id, &err);

    if (!mission) {
        log_warning("mission %" PRId64 " is not published: %s", mission_id, err.message);
        return;
    }
    publish(ground, text_format("%s/mission/%" PRId64, ground->config.topic_prefix, mission_id),
            mission);
}
