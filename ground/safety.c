#include "ground/safety.h"

#include <math.h>

#include "ground/battery.h"
#include "ground/bridge.h"
#include "ground/journal.h"
#include "ground/member.h"

enum { SILENT_MS = 10000, DISOBEDIENT_MS = 20000, LANDING_RETRY_MS = 10000 };

void safety_recall_for_battery(struct ground *ground, struct member *member)
{
    if (isnan(member->status.battery_pct)) {
        journal_member(ground, member, "goes home: its battery level is unknown.");
    } else {
        journal_member(ground, member, "goes home for a fresh battery, with %.0f%% left.",
                       member->status.battery_pct);
    }
    member_set_duty(member, DUTY_RECALLED, 0);
}

static const char *describe_trouble(const struct member *member)
{
    if (!member->online) {
        return "has been silent";
    }
    return member->status.ready ? "has not taken its order" : "has had no word from its autopilot";
}

static void check_contact(struct ground *ground, struct member *member)
{
    bool is_silent = ground->now_ms - member->heard_ms >= SILENT_MS;
    int64_t trouble_ms = ground->now_ms - member->obedient_ms;
    bool is_out = member->record.duty != DUTY_PARKED && member->record.duty != DUTY_RECALLED;

    if (is_silent && member->online) {
        member->online = false;
        bridge_fleet(ground, member);
    }
    if (is_out && (is_silent || trouble_ms >= DISOBEDIENT_MS)) {
        journal_member(ground, member, "%s for %d s and is ordered home.", describe_trouble(member),
                       (int)(trouble_ms / 1000));
        member_set_duty(member, DUTY_RECALLED, 0);
    }
    if (trouble_ms >= LOST_MS && member->record.mission_id) {
        journal_member(ground, member, "%s for %d s and is no longer waited for.",
                       describe_trouble(member), LOST_MS / 1000);
        member_set_mission(member, 0, 0);
    }
}

/* One that took its order to land, and yet hovers, is given it again. */
static void check_landing(struct ground *ground, struct member *member)
{
    bool hovers = member->online && member_is_going_home(member) && member_acknowledged(member) &&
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
               member->record.duty != DUTY_PARKED && !member_is_going_home(member);

    if (out && !battery_allows_staying_out(ground, member)) {
        safety_recall_for_battery(ground, member);
    }
}

void safety_check(struct ground *ground, struct member *member)
{
    check_contact(ground, member);
    check_landing(ground, member);
    check_battery(ground, member);
}
