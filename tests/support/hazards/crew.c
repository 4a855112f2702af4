#include "tests/support/hazards/crew.h"

enum { ROUNDS_EVERY_S = 45 };

static const double OFF_ITS_PAD_M = 0.5;
static const double CLEAR_OF_PARKED_M = 10;
static const double CLEAR_OF_FLYING_M = 14;

static bool is_pad_free(struct fleet *fleet, const struct aircraft *aircraft)
{
    FOR_EACH_AIRCRAFT (other, fleet) {
        if (other != aircraft && geo_distance_m(other->truth.place, aircraft->pad) <
                                     (other->truth.armed ? CLEAR_OF_FLYING_M : CLEAR_OF_PARKED_M)) {
            return false;
        }
    }
    return true;
}

void crew_tend(struct fleet *fleet)
{
    if (!fleet->ground || fleet->now_ms / 1000 % ROUNDS_EVERY_S != 0) {
        return;
    }
    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        if (!aircraft->truth.armed &&
            geo_distance_m(aircraft->truth.place, aircraft->pad) > OFF_ITS_PAD_M &&
            is_pad_free(fleet, aircraft) &&
            fleet_reports(fleet, aircraft->id, "hindrance", "carry it back")) {
            copter_carry(aircraft->copter, (struct geo_offset){ 0 });
        }
    }
}
