#include "tests/support/hazards/avionics.h"

#include "core/base/memory.h"
#include "core/base/random.h"

enum { GROUND_STATION_ID = 255 };

struct avionics avionics_choose(uint64_t seed, size_t index)
{
    static const enum copter_firmware firmwares[] = { COPTER_4_5, COPTER_4_6, COPTER_4_7_DEV,
                                                      COPTER_4_7 };
    struct random random = random_seeded((seed << 8 | index) ^ UINT64_C(0xE901F3E700000000));
    struct avionics avionics = { .firmware =
                                     firmwares[random_below(&random, COUNT_OF(firmwares))] };

    avionics.has_remote_id = random_below(&random, 2);
    avionics.has_gimbal = random_below(&random, 3) == 0;
    avionics.has_ground_station = random_below(&random, 3) == 0;
    return avionics;
}

void avionics_connect(struct avionics avionics, struct copter *copter, uint8_t aircraft_id)
{
    copter_connect(copter, COPTER_REMOTE_ID, avionics.has_remote_id ? aircraft_id : 0);
    copter_connect(copter, COPTER_GIMBAL, avionics.has_gimbal ? aircraft_id : 0);
    copter_connect(copter, COPTER_GROUND_STATION,
                   avionics.has_ground_station ? GROUND_STATION_ID : 0);
}
