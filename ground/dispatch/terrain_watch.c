#include "ground/dispatch/terrain_watch.h"

#include "core/base/memory.h"
#include "core/flight/heights.h"
#include "ground/terrain/ground_checks.h"
#include "sql/site/lift.h"

/* Pads wander and packs change, so a survey is repeated even if its inputs seem the same. */
enum { SURVEY_PERIOD_MS = 10000 };

/* A vehicle that has heard no beacon for this long cannot be taking off with the old lift. */
enum { LONGEST_SETTLING_MS = 15000 };

/* Standing work that can be flown keeps the lift for this long from standing work that cannot. */
enum { STANDING_TURN_MS = 10 * 60000 };

/* A flying vehicle that has stated no terrain for this long has none. */
enum { LONGEST_UNSTATED_MS = 30000 };

enum { DRIVING_RANGE_M = 200 };

static const char AWAITS_TERRAIN[] =
    "gets no work until every vehicle has landed, because the site has changed";
static const char AWAITS_LANDING[] =
    "gets no work until every vehicle has landed, so that the fleet's lift can change";
static const char AWAITS_LIFT[] = "waits a moment while the fleet's lift is set";

bool terrain_watch_open(struct terrain_watch *watch, struct error *err)
{
    int32_t lift_m;

    if (!lift_load(watch->fleet->config->db, &lift_m, err)) {
        return false;
    }
    fleet_state_set_lift(watch->fleet, lift_m);
    watch->down_ms = watch->all_stated_ms = watch->fleet->now_ms;
    return true;
}

void terrain_watch_release(struct terrain_watch *watch)
{
    site_terrain_release(&watch->latest);
}

static bool is_fleet_down(const struct fleet_state *fleet)
{
    FOR_EACH_VEHICLE (vehicle, fleet) {
        if (fleet_vehicle_may_be_airborne(vehicle)) {
            return false;
        }
    }
    return true;
}

static void forget_plans(struct terrain_watch *watch)
{
    swarm_auction_close(watch->auction);
    active_missions_restart_plans(watch->missions);
    scheduler_invalidate(watch->scheduler);
    watch->survey.is_under_way = false;
    watch->next_survey_ms = 0;
}

static void apply_terrain(struct terrain_watch *watch)
{
    site_terrain_apply(&watch->latest, watch->fleet);
    FOR_EACH_VEHICLE (vehicle, watch->fleet) {
        ground_checks_review_pad(watch->fleet, vehicle);
    }
    watch->is_lift_fitted = watch->needs_landing = false;
    forget_plans(watch);
}

void terrain_watch_take_reading(struct terrain_watch *watch, struct site_terrain *terrain)
{
    watch->fleet->terrain.is_declared_flat = terrain->is_declared_flat;
    if (terrain->is_loaded) {
        site_terrain_release(&watch->latest);
        watch->latest = *terrain;
        *terrain = (struct site_terrain){ 0 };
    }
    /* A ground that has just started has no older terrain to keep. */
    if (watch->latest.is_loaded && (!watch->has_read_site || is_fleet_down(watch->fleet))) {
        apply_terrain(watch);
    }
    watch->has_read_site = true;
    watch->fleet->terrain.is_out_of_date = watch->latest.is_loaded || watch->are_zones_held_back;
}

static bool would_lose_route_home(const struct fleet_state *fleet,
                                  const struct fleet_vehicle *vehicle, const struct zones *present,
                                  const struct zones *changed)
{
    const struct clearance *clearance = &vehicle->airspace.clearance;
    const struct flight_job ends[] = { { { clearance->to, NAN }, clearance->space },
                                       { .at = { clearance->from, NAN } },
                                       { .at = { vehicle->status.position.point, NAN } } };

    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        const struct flight_place from = { i == 0 && !clearance->via_pad ? clearance->from
                                                                         : GEO_NOWHERE,
                                           vehicle->status.position.height_m };

        if (geo_is_fix(ends[i].at.point) &&
            flight_ground_allows_direct(fleet, present, vehicle, from, &ends[i]) &&
            !flight_ground_allows_direct(fleet, changed, vehicle, from, &ends[i])) {
            return true;
        }
    }
    return false;
}

static void recall_all(const struct terrain_watch *watch, const char *cause)
{
    FOR_EACH_VEHICLE (vehicle, watch->fleet) {
        if (fleet_vehicle_duty(vehicle)->stays_airborne) {
            journal_vehicle(watch->journal, vehicle, "sent_home", "is ordered home, because %s.",
                            cause);
            fleet_vehicle_set_duty(vehicle, DUTY_RECALLED);
        }
    }
}

bool terrain_watch_admits_zones(struct terrain_watch *watch, const struct zones *present,
                                const struct zones *changed)
{
    const struct fleet_state *fleet = watch->fleet;

    watch->are_zones_held_back = false;
    FOR_EACH_VEHICLE (vehicle, fleet) {
        watch->are_zones_held_back |= changed && watch->has_read_site &&
                                      fleet->limits.has_terrain &&
                                      fleet_vehicle_may_be_airborne(vehicle) &&
                                      would_lose_route_home(fleet, vehicle, present, changed);
    }
    if (watch->are_zones_held_back) {
        recall_all(watch, "the changed fence would lead a route home over ground that is too high "
                          "or too low, and so takes effect only afterwards");
    }
    return !watch->are_zones_held_back;
}

struct lift_write {
    struct store_work work;
    int32_t lift_m;
};

static bool store_lift(struct store_work *work, struct db *db, struct error *err)
{
    return lift_store(db, ((struct lift_write *)work)->lift_m, err);
}

/* No vehicle is launched until a restarted ground would know of the lift. */
static void set_lift(struct terrain_watch *watch, int32_t lift_m)
{
    struct lift_write *write = memory_new(1, sizeof *write);

    *write = (struct lift_write){
        { .run = store_lift, .is_pending = &watch->is_storing_lift, .is_small = true }, lift_m
    };
    store_write(watch->store, &write->work);
    watch->awaited_vehicles = lift_survey_vehicles_in_service(&watch->survey);
    watch->settled_ms = watch->fleet->now_ms + LONGEST_SETTLING_MS;
    fleet_state_set_lift(watch->fleet, lift_m);
    forget_plans(watch);
}

static bool is_settling(struct terrain_watch *watch)
{
    const struct fleet_state *fleet = watch->fleet;

    if (fleet->now_ms < watch->settled_ms) {
        bool is_awaited =
            watch->awaited_vehicles & ~lift_survey_vehicles_in_service(&watch->survey);

        FOR_EACH_VEHICLE (vehicle, fleet) {
            is_awaited |= vehicle->contact.is_online &&
                          vehicle->status.terrain.lift_m != fleet->limits.lift_m;
        }
        watch->settled_ms = is_awaited ? watch->settled_ms : 0;
    }
    return watch->is_storing_lift || fleet->now_ms < watch->settled_ms;
}

/* A flying vehicle states its terrain only now and then, and a hash of 0 may mean that it has not
 * done so yet. */
static bool is_flying_by_other_terms(const struct fleet_state *fleet,
                                     const struct fleet_vehicle *vehicle)
{
    const struct mesh_terrain *stated = &vehicle->status.terrain;

    return fleet_vehicle_may_be_airborne(vehicle) && !vehicle->status.landed && stated->hash &&
           (stated->hash != fleet->terrain.copy.hash || stated->lift_m != fleet->limits.lift_m);
}

/* That can follow a restart with a changed site or a restored database, or a take-off by hand just
 * as the lift changed. The orders to come home must have the heights that the vehicles have. */
static bool follow_flying_vehicles(struct terrain_watch *watch)
{
    const struct fleet_state *fleet = watch->fleet;
    const struct fleet_vehicle *other = NULL;
    bool is_lift_in_use = false;

    FOR_EACH_VEHICLE (vehicle, fleet) {
        other = is_flying_by_other_terms(fleet, vehicle) ? vehicle : other;
        is_lift_in_use |= fleet_vehicle_may_be_airborne(vehicle) && vehicle->status.terrain.hash &&
                          vehicle->status.terrain.lift_m == fleet->limits.lift_m;
    }
    if (other && !is_lift_in_use && !watch->is_storing_lift &&
        lift_span_holds(LIFT_SPAN_ALL, other->status.terrain.lift_m)) {
        set_lift(watch, other->status.terrain.lift_m);
    }
    return other;
}

/* After a restart, such a vehicle may have another lift, or have taken off before the site had a
 * model. */
static bool is_any_terrain_unstated(const struct fleet_state *fleet)
{
    FOR_EACH_VEHICLE (vehicle, fleet) {
        if (fleet->limits.has_terrain && vehicle->contact.is_online &&
            fleet_vehicle_may_be_airborne(vehicle) && !vehicle->status.terrain.hash) {
            return true;
        }
    }
    return false;
}

/* Without work, the lowest layer should clear the ground round the pads, for driving by hand. */
static double preferred_lift_m(const struct fleet_state *fleet, bool has_work)
{
    double level_m = lift_tally_level_of_pads_m(fleet);
    double highest_m = -INFINITY;

    if (has_work) {
        return level_m;
    }
    FOR_EACH_VEHICLE (vehicle, fleet) {
        highest_m = fmax(highest_m, band_ground_under(&fleet->terrain.copy.heights, &vehicle->pad,
                                                      1, DRIVING_RANGE_M)
                                        .high_m);
    }
    const struct band band =
        band_over_range(&fleet->limits, (struct terrain_range){ highest_m, highest_m });
    return fmax(level_m, band.floor_m - heights_cruise_m(&fleet->config->limits, 1));
}

/* Once the lift has been fitted, it changes again only for a new vehicle or to fly more, so that it
 * cannot go to and fro while the vehicles wait. */
static void choose_lift(struct terrain_watch *watch)
{
    const struct fleet_state *fleet = watch->fleet;
    const struct lift_findings *findings = &watch->survey.findings;
    int32_t lift_m = lift_tally_best(&findings->tally, preferred_lift_m(fleet, findings->has_work));
    bool is_fitted = watch->is_lift_fitted && watch->had_work == findings->has_work;
    uint64_t known = is_fitted ? watch->fitted_vehicles : 0;
    bool is_free = !is_fitted || watch->survey.in_service & ~known;

    watch->fitted_vehicles = known | watch->survey.in_service;
    watch->is_lift_fitted = true;
    watch->had_work = findings->has_work;
    if (lift_m == fleet->limits.lift_m ||
        (!is_free && !lift_tally_flies_more(&findings->tally, lift_m, fleet->limits.lift_m))) {
        return;
    }
    set_lift(watch, lift_m);
    journal_mission(watch->journal, findings->leader_id, "lift_changed",
                    "The fleet's lift is now %d m, so vehicle 1 cruises at %.0f m.", (int)lift_m,
                    heights_cruise_m(&fleet->limits, 1));
}

/* Calling the fleet home changes which vehicles are in service. So the call stands for as long as
 * the same mission leads, or it could be made and withdrawn without end. */
static void review_need_to_land(struct terrain_watch *watch)
{
    const struct lift_findings *findings = &watch->survey.findings;
    bool is_leaders_turn =
        !findings->is_leader_standing || watch->fleet->now_ms - watch->down_ms >= STANDING_TURN_MS;
    bool was_called = watch->needs_landing && watch->landing_for_id == findings->leader_id;
    bool needs_landing =
        findings->has_work && (was_called || (!findings->can_leader_fly_now &&
                                              (is_leaders_turn || !findings->can_fly_now)));

    if (needs_landing && !watch->needs_landing) {
        journal_mission(watch->journal, findings->leader_id, "waiting",
                        "Waiting for every vehicle to land, because the next points need the "
                        "fleet's lift to change.");
    }
    watch->needs_landing = needs_landing;
    watch->landing_for_id = findings->leader_id;
}

/* Returns true while a fleet that is down has a lift that may not suit the work. */
static bool review_lift(struct terrain_watch *watch, bool is_down)
{
    struct lift_survey *survey = &watch->survey;
    int64_t now_ms = watch->fleet->now_ms;
    uint64_t inputs = lift_survey_inputs(survey);

    if (is_down && scheduler_is_choosing(watch->scheduler, now_ms)) {
        return true;
    }
    if ((inputs != watch->surveyed_inputs && (is_down || !survey->is_under_way)) ||
        (now_ms >= watch->next_survey_ms && !survey->is_under_way)) {
        watch->surveyed_inputs = inputs;
        lift_survey_begin(survey);
    }
    if (survey->is_under_way && lift_survey_step(survey)) {
        watch->next_survey_ms = now_ms + SURVEY_PERIOD_MS;
        if (is_down) {
            choose_lift(watch);
        } else {
            review_need_to_land(watch);
        }
    }
    return is_down && (survey->is_under_way || is_settling(watch));
}

static void note_if_down(struct terrain_watch *watch, bool is_down)
{
    if (is_down != watch->was_down) {
        watch->was_down = is_down;
        watch->is_lift_fitted = watch->needs_landing = watch->survey.is_under_way = false;
        watch->next_survey_ms = 0;
    }
    watch->down_ms = is_down ? watch->fleet->now_ms : watch->down_ms;
}

void terrain_watch_step(struct terrain_watch *watch)
{
    struct fleet_state *fleet = watch->fleet;
    struct fleet_terrain *terrain = &fleet->terrain;
    bool is_down = is_fleet_down(fleet);

    note_if_down(watch, is_down);
    if (is_down && watch->latest.is_loaded) {
        apply_terrain(watch);
    }
    if (is_down && !fleet->limits.has_terrain && fleet->limits.lift_m && !watch->is_storing_lift) {
        set_lift(watch, 0);
    }
    terrain->is_out_of_date = watch->latest.is_loaded || watch->are_zones_held_back;

    bool is_unstated = is_any_terrain_unstated(fleet);
    watch->all_stated_ms = is_unstated ? watch->all_stated_ms : fleet->now_ms;

    bool has_changed_site = follow_flying_vehicles(watch) || terrain->is_out_of_date ||
                            fleet->now_ms - watch->all_stated_ms >= LONGEST_UNSTATED_MS ||
                            (!is_down && ground_checks_is_ground_unknown(fleet));
    bool is_setting_lift =
        is_settling(watch) || (fleet->limits.has_terrain && review_lift(watch, is_down));

    terrain->calls_fleet_home = has_changed_site || watch->needs_landing;
    if (terrain->calls_fleet_home) {
        terrain->wait = has_changed_site ? AWAITS_TERRAIN : AWAITS_LANDING;
    } else {
        terrain->wait = is_setting_lift || is_unstated ? AWAITS_LIFT : NULL;
    }
}

bool terrain_watch_is_surveying(const struct terrain_watch *watch)
{
    return watch->survey.is_under_way &&
           !scheduler_is_choosing(watch->scheduler, watch->fleet->now_ms);
}
