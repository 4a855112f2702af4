#include "tests/support/trace.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/unit.h"

static void print_aircraft(const struct fleet *fleet, const struct aircraft *aircraft)
{
    const struct flight_state *truth = &aircraft->truth;
    const struct antenna *antenna = &fleet->channel.antennas[aircraft->id];
    struct geo_offset place = geo_between(FLEET_ORIGIN, truth->place);
    char ground[32] = "";

    if (fleet_has_landscape(fleet)) {
        snprintf(ground, sizeof ground, " over %5.1f m",
                 fleet_ground_m(fleet, truth->place) - FLEET_DATUM_M);
    }
    print_message(
        "# %7.1f s  %2" PRIu32 ": %6.1f N %6.1f E %5.1f m (%+.1f)%s %4.1f%% %s%s%s%s%s%s%s\n",
        (double)(fleet->now_ms - FLEET_START_MS) / 1000, aircraft->id, place.north_m, place.east_m,
        truth->altitude_m - FLEET_DATUM_M, aircraft_height_error_m(aircraft), ground,
        truth->battery_pct, truth->armed ? copter_mode_name(truth->custom_mode) : "disarmed",
        aircraft->vehicle ? "" : ", no computer", aircraft->autopilot_unheard ? ", no cable" : "",
        antenna->is_deaf ? ", deaf" : "", antenna->is_mute ? ", mute" : "",
        aircraft->is_piloted || aircraft->is_forced_down ? ", brought down" : "",
        fleet->ground ? "" : ", no ground");
}

void trace_print(const struct fleet *fleet)
{
    for (char *ids = getenv("TRACE"); ids && *ids; ids += *ids != '\0') {
        size_t index = strtoul(ids, &ids, 10) - 1;
        if (index < fleet->config.vehicle_count) {
            print_aircraft(fleet, &fleet->aircraft[index]);
        }
    }
}
