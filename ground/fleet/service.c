#include "ground/fleet/service.h"

#include "ground/fleet/fleet_vehicle.h"
#include "ground/record/journal.h"

/* The autopilot counts charge down, so its level rises only with a new pack. */
static const double NEW_PACK_RISE_PCT = 5;

void service_set(struct member *member, enum service service)
{
    member->record.service = service;
    member->unsaved = true;
}

void service_withdraw(struct member *member)
{
    if (member->record.service == SERVICE_ON) {
        service_set(member, SERVICE_UNRELEASED);
    }
}

static void notice_handling(struct ground *ground, struct member *member, const char *sign)
{
    if (member->record.service == SERVICE_ON) {
        journal_member(ground, member, "out_of_service",
                       "%s, and is out of service until it is released.", sign);
    }
    service_withdraw(member);
    if (member_is_at_work(member)) {
        member_set_duty(member, DUTY_RECALLED, 0);
    }
}

void service_notice(struct ground *ground, struct member *member, const struct mesh_status *status)
{
    struct vehicle_record *record = &member->record;

    /* Until its autopilot has spoken, it cannot say whether it restarted in the air. */
    if (!status->ready && !status->landed) {
        return;
    }
    if (status->battery_pct >= record->pack.lowest_pct + NEW_PACK_RISE_PCT && status->landed) {
        notice_handling(ground, member, "has a new battery");
        record->pack = (struct pack){ .lowest_pct = NAN };
        member->measured_on_this_pack = 0;
        member->unsaved = true;
    }
    record->pack.lowest_pct = fmin(record->pack.lowest_pct, status->battery_pct);
    if (status->boot_id == record->boot_id) {
        return;
    }
    if (status->landed) {
        notice_handling(ground, member, "has been switched on");
    } else {
        journal_member(ground, member, "restarted",
                       "restarted its program in the air, and carries on.");
    }
    record->boot_id = status->boot_id;
    member->unsaved = true;
}

void service_release_by_itself(struct ground *ground, struct member *member)
{
    const struct vehicle_record *record = &member->record;

    if (ground->config.releases_by_itself && record->service == SERVICE_UNRELEASED &&
        record->duty == DUTY_PARKED && member->online && member->status.landed) {
        service_set(member, SERVICE_ON);
    }
}
