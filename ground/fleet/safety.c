#include "ground/fleet/safety.h"

#include "core/flight/performance.h"
#include "ground/assign/replanning.h"
#include "ground/fleet/battery.h"
#include "ground/fleet/fleet_vehicle.h"
#include "ground/fleet/service.h"
#include "ground/missions/progress.h"
#include "ground/record/journal.h"
#include "ground/record/publish.h"

enum { SILENT_MS = 10000, DISOBEDIENT_MS = 20000, LANDING_RETRY_MS = 10000 };

void safety_recall_for_battery(struct ground *ground, struct member *member)
{
    int64_t point_id = member->record.point_id;

    if (isnan(member->status.battery_pct)) {
        journal_member(ground, member, "low_battery", "goes home: its battery level is unknown.");
    } else {
        journal_member(ground, member, "low_battery",
                       "goes home for a fresh battery, with %.0f%% left.",
                       member->status.battery_pct);
    }
    member_set_duty(member, DUTY_RECALLED, 0);
    service_withdraw(member); /* somebody will come to it with a pack */
    if (member->measured_on_this_pack == 0) {
        progress_attempt_failed(ground, point_id, "a whole battery was not enough.");
    }
}

static const char *describe_trouble(const struct member *member)
{
    if (!member->online) {
        return "has been silent";
    }
    if (!member->status.ready) {
        return "has had no word from its autopilot";
    }
    return member_acknowledged(member) ? "has not come to rest" : "has not taken its order";
}

/* An order to land on the spot is held back while it cannot be stored, and going home needs none.
 */
static bool can_be_recalled(const struct member *member)
{
    enum duty duty = member->record.duty;

    if (duty == DUTY_ALIGHTING) {
        return member->unsaved && !member_acknowledged(member);
    }
    return duty != DUTY_PARKED && duty != DUTY_RECALLED;
}

/* It may be the ground that is cut off. */
static bool is_left_to_itself(const struct ground *ground, const struct member *member)
{
    return member->record.duty == DUTY_SWARM && !member->online &&
           (double)(ground->now_ms - member->heard_ms) < 1000 * ground->config.autonomy_s;
}

static void check_contact(struct ground *ground, struct member *member)
{
    bool is_silent = ground->now_ms - member->heard_ms >= SILENT_MS;
    int64_t trouble_ms = ground->now_ms - member->obedient_ms;

    if (is_silent && member->online) {
        member->online = false;
        if (member->record.duty == DUTY_SWARM) {
            journal_member(
                ground, member, "out_of_contact",
                "is out of contact. If the swarm has lost it too, others take its points.");
            member->record.point_id = 0;
            member->unsaved = true;
        }
        bridge_fleet(ground, member);
    }
    if (can_be_recalled(member) && !is_left_to_itself(ground, member) &&
        (is_silent || trouble_ms >= DISOBEDIENT_MS)) {
        journal_member(ground, member, "sent_home", "%s for %d s and is ordered home.",
                       describe_trouble(member), (int)(trouble_ms / 1000));
        member_set_duty(member, DUTY_RECALLED, 0);
    }
}

/* Twice what its own failsafes should take to bring it down from the far end of its clearance. */
static int64_t longest_return_ms(const struct ground *ground, const struct member *member)
{
    const struct clearance *clearance = &member->record.clearance;
    struct flight_model model = battery_flight_model(ground, member);
    double height_m = clearance->is_above ? ground->config.limits.ceiling_m : 0;
    double seconds = flight_level_s(&model, geo_distance_m(clearance->from, model.pad)) +
                     flight_home_s(&model, (struct flight_place){ clearance->to, height_m });

    return LOST_MS + (int64_t)(2000 * fmin(fmax(seconds, 0), ground->config.endurance_s));
}

static void check_if_lost(struct ground *ground, struct member *member)
{
    int64_t unseen_ms = ground->now_ms - member->located_ms;

    /* One that has not heard that it is dismissed flies on. */
    if (member->record.duty == DUTY_SWARM && !member->status.landed) {
        member->swarm_until_ms = member->heard_ms + llround(1000 * ground->config.autonomy_s);
    } else if (member->online && member_acknowledged(member)) {
        member->swarm_until_ms = 0;
    }
    if (unseen_ms < LOST_MS) {
        member->is_presumed_down = false;
    } else if (member_is_out(member) && unseen_ms >= longest_return_ms(ground, member) &&
               ground->now_ms - member->swarm_until_ms >= longest_return_ms(ground, member)) {
        journal_member(ground, member, "presumed_down",
                       "%s for %d s, and is taken to be down by now. Look for it.",
                       describe_trouble(member), (int)(unseen_ms / 1000));
        member->is_presumed_down = true;
        member_set_mission(member, 0, 0);
        planning_refresh(ground);
    }
}

static void note_loss_of_control(struct ground *ground, const struct member *member)
{
    if (member->status.mode == MODE_MANUAL) {
        journal_member(ground, member, "taken_over", "has been taken over by a pilot.");
    } else if (member->record.duty == DUTY_SWARM) {
        journal_member(ground, member, "failsafe", "has left the swarm, and is coming down.");
    } else {
        journal_member(ground, member, "failsafe", "is coming down on a failsafe.");
    }
}

static void check_control(struct ground *ground, struct member *member)
{
    if (!member->online || !member->status.is_overridden) {
        return;
    }
    service_withdraw(member);
    if (can_be_recalled(member)) {
        note_loss_of_control(ground, member);
        member_set_duty(member, DUTY_RECALLED, 0);
    }
}

/* One that took its order to land, and yet hovers, is given it again. */
static void check_landing(struct ground *ground, struct member *member)
{
    bool hovers = member->online && member_is_coming_down(member) && member_acknowledged(member) &&
                  member->status.mode == MODE_WAITING && !member->status.landed;

    if (!hovers) {
        member->reorder_ms = NEVER_MS;
    } else if (member->reorder_ms == NEVER_MS) {
        member->reorder_ms = ground->now_ms + LANDING_RETRY_MS;
    } else if (ground->now_ms >= member->reorder_ms) {
        member_set_duty(member, member->record.duty, 0);
    }
}

static void check_battery(struct ground *ground, struct member *member)
{
    bool out = member->online && member->status.ready && !member->status.landed &&
               member->record.duty != DUTY_PARKED && member->record.duty != DUTY_STOPPING &&
               !member_is_coming_down(member);

    if (out && !battery_allows_staying_out(ground, member)) {
        safety_recall_for_battery(ground, member);
    }
}

void safety_check(struct ground *ground, struct member *member)
{
    check_control(ground, member);
    check_contact(ground, member);
    check_if_lost(ground, member);
    check_landing(ground, member);
    check_battery(ground, member);
}
