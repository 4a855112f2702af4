#include "ground/member.h"

#include <math.h>

struct member *member_find(struct ground *ground, int64_t id)
{
    return id >= 1 && id <= (int64_t)ground->member_count ? &ground->members[id - 1] : NULL;
}

double member_cruise_height_m(const struct member *member)
{
    return FLEET_LOWEST_HEIGHT_M + FLEET_HEIGHT_STEP_M * (member->record.id - 1);
}

bool member_has_order(const struct member *member)
{
    return member->record.duty != DUTY_PARKED && member->record.duty != DUTY_FREE;
}

bool member_acknowledged(const struct member *member)
{
    return member->status.order_id == member->record.order_id;
}

bool member_is_going_home(const struct member *member)
{
    return member->record.duty == DUTY_LANDING || member->record.duty == DUTY_RECALLED;
}

bool member_is_available(const struct member *member, int64_t now_ms)
{
    bool flown_by_another = member->record.duty == DUTY_PARKED && !member->status.landed;

    return member->online && member->status.ready && !isnan(member->record.pad.latitude_deg) &&
           member->record.duty != DUTY_RECALLED && !flown_by_another &&
           now_ms >= member->resting_until_ms;
}

void member_set_duty(struct member *member, enum duty duty, int64_t point_id)
{
    member->record.duty = duty;
    member->record.point_id = point_id;
    if (member_has_order(member)) {
        member->record.order_id++;
    }
    member->reorder_ms = NEVER_MS;
    member->unsaved = true;
}

void member_set_mission(struct member *member, int64_t mission_id, int64_t task_id)
{
    member->record.mission_id = mission_id;
    member->record.task_id = task_id;
    member->unsaved = true;
}
