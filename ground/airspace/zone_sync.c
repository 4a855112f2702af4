#include "ground/airspace/zone_sync.h"

#include "core/flight/heights.h"
#include "ground/airspace/layers.h"
#include "ground/assign/replanning.h"
#include "ground/fleet/fleet_vehicle.h"
#include "ground/record/journal.h"
#include "sql/site/site.h"

enum { REVIEW_PERIOD_MS = 500, REPORT_AFTER_MS = 10000, RECALL_AFTER_MS = 30000 };

static bool review_pads(struct ground *ground, struct error *err)
{
    struct site site = { 0 };

    if (!pads_load(ground->config.fleet, 0, &site, err)) {
        return false;
    }
    FOR_EACH_MEMBER (member, ground) {
        member->site_pad = GEO_NOWHERE;
    }
    for (const struct site_point *pad = site.pads; pad < site.pads + site.pad_count; pad++) {
        if (member_find(ground, pad->id)) {
            member_find(ground, pad->id)->site_pad = pad->place;
        }
    }
    return true;
}

/* Its leg was cleared under other zones. */
static void stop_for_new_zones(struct ground *ground, struct member *member)
{
    journal_member(ground, member, "holding", "stops until it has the changed fence.");
    member_set_duty(member, DUTY_SPARE, 0);
}

static void apply(struct ground *ground, const struct zones *zones,
                  const struct zone_transfer *transfer)
{
    struct fences *fences = &ground->fences;

    zone_routers_build(&fences->routers, zones, heights_cruise_m(&ground->config.limits, 1));
    fences->transfer = *transfer;
    FOR_EACH_MEMBER (member, ground) {
        airspace_widen(ground, member);
        if (member->online && member->record.duty == DUTY_MEASURE) {
            stop_for_new_zones(ground, member);
        }
    }
    planning_restart(ground);
}

bool fences_review(struct ground *ground, struct error *err)
{
    struct fences *fences = &ground->fences;
    struct zones zones;
    int64_t revision;

    if (!areas_revision(ground->config.fleet, &revision, err) || !review_pads(ground, err)) {
        return false;
    }
    if (revision == fences->revision) {
        return true;
    }
    if (!areas_load_zones(ground->config.fleet, &zones, err)) {
        return false;
    }
    const struct zone_transfer transfer = zone_transfer_pack(&zones);
    if (transfer.hash != fences->transfer.hash) {
        apply(ground, &zones, &transfer);
    }
    fences->routers.zones = zones; /* for their names */
    fences->revision = revision;
    return true;
}

void fences_review_when_due(struct ground *ground)
{
    struct error err;

    if (ground->now_ms >= ground->fences.review_ms) {
        ground->fences.review_ms = ground->now_ms + REVIEW_PERIOD_MS;
        if (!fences_review(ground, &err)) {
            journal_trouble(ground, &err);
        }
    }
}

static bool holds_zones(const struct ground *ground, const struct member *member)
{
    return member->status.zones_hash == ground->fences.transfer.hash;
}

bool fences_acknowledged(const struct ground *ground, const struct member *member)
{
    bool has_original_schema = !member->record.boot_id;

    if (!ground->fences.transfer.hash || has_original_schema) {
        return ground->fences.routers.zones.count == 0;
    }
    return holds_zones(ground, member) && member->status.is_fenced;
}

static void recall(struct ground *ground, struct member *member, const char *cause)
{
    journal_member(ground, member, "sent_home", "%s, and is ordered home.", cause);
    member_set_duty(member, DUTY_RECALLED, 0);
}

static void watch_position(struct ground *ground, struct member *member)
{
    const struct mesh_position *here = &member->status.position;
    struct router *router =
        zone_routers_at(&ground->fences.routers, member_cruise_height_m(ground, member));

    if (isinf(router_measure(router, here->point, member->record.pad).length_m)) {
        recall(ground, member, "has no way home under the changed fence, keeps the old one");
    } else if (member->record.duty == DUTY_SPARE && member_is_still(member) &&
               zones_room_m(&ground->fences.routers.zones, here->point, here->height_m) < 0) {
        airspace_widen(ground, member);
        recall(ground, member, "is caught outside the fence or in a keep-out area");
    }
}

void fences_watch(struct ground *ground, struct member *member)
{
    bool stays_out = member->record.duty != DUTY_PARKED && !member_is_coming_down(member);

    if (fences_acknowledged(ground, member) || !member_is_out(member)) {
        member->fenced_ms = ground->now_ms;
        member->said_unfenced = false;
    }
    if (member->online && member->record.duty == DUTY_MEASURE && member->record.boot_id &&
        !holds_zones(ground, member)) {
        stop_for_new_zones(ground, member);
    }
    if (ground->now_ms - member->fenced_ms >= REPORT_AFTER_MS && !member->said_unfenced) {
        member->said_unfenced = true;
        journal_member(ground, member, "fence_unacknowledged",
                       "has not acknowledged the changed fence.");
    }
    if (stays_out && ground->now_ms - member->fenced_ms >= RECALL_AFTER_MS) {
        recall(ground, member, "is still without the fence");
    } else if (stays_out && member->online && member->status.ready) {
        watch_position(ground, member);
    }
}

static bool does_anyone_lack_zones(struct ground *ground)
{
    FOR_EACH_MEMBER (member, ground) {
        if (member->online && member->record.boot_id && !holds_zones(ground, member)) {
            return ground->fences.transfer.hash;
        }
    }
    return false;
}

void fences_send(struct ground *ground)
{
    struct fences *fences = &ground->fences;

    if (does_anyone_lack_zones(ground)) {
        const struct mesh_message part = { MESH_ZONES, .zones = zone_transfer_part(
                                                           &fences->transfer, fences->parts_sent) };
        fences->parts_sent += mesh_send(&ground->node, &part);
    }
}
