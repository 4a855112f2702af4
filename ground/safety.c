#include "ground/safety.h"

#include <math.h>

#include "ground/battery.h"
#include "ground/bridge.h"
#include "ground/journal.h"
#include "ground/member.h"

enum { SILENT_MS = 10000, LOST_MS = 120000 };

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

static void check_silence(struct ground *ground, struct member *member)
{
    int64_t silent_ms = ground->now_ms - member->heard_ms;

    if (silent_ms < SILENT_MS) {
        return;
    }
    if (member->record.duty != DUTY_PARKED && member->record.duty != DUTY_RECALLED) {
        journal_member(ground, member, "has been silent for %d s and is ordered home.",
                       SILENT_MS / 1000);
        member_set_duty(member, DUTY_RECALLED, 0);
    }
    if (member->online) {
        member->online = false;
        bridge_fleet(ground, member);
    }
    if (silent_ms >= LOST_MS && member->record.mission_id) {
        journal_member(ground, member, "has been silent for %d s and is no longer waited for.",
                       LOST_MS / 1000);
        member_set_mission(member, 0, 0);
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
    check_silence(ground, member);
    check_battery(ground, member);
}
