/* Whether the ground is looking after this vehicle, as its beacons show. */
#pragma once

#include "vehicle/common/config.h"
#include "vehicle/radio/vehicle_clock.h"

struct ground_contact {
    const struct vehicle_config *config;
    const struct vehicle_clock *clock;

    int64_t linked_ms;       /* when the link was last good; at first, when this program started */
    bool was_heard;          /* the ground has heard this vehicle at least once */
    bool has_other_settings; /* the ground's slots or heights differ from this vehicle's */
    bool has_pairs;          /* the other vehicles are heard only through the ground */
    bool has_bad_radio;      /* the ground gives this vehicle no work because of its radio */
    bool has_late_radio;     /* datagrams are queueing in the radio */
    bool has_other_spacing;  /* the ground's layer spacing gives this vehicle other heights */
};

void ground_contact_init(struct ground_contact *contact, const struct vehicle_config *config,
                         const struct vehicle_clock *clock);

/* Returns false if the beacon comes from a ground with other settings, and must be ignored. */
bool ground_contact_check_settings(struct ground_contact *contact, const struct mesh_beacon *beacon,
                                   bool is_armed);

/* Call when a beacon says that the ground hears this vehicle. The link counts as good only if the
 * vehicle also has the ground's present zones. */
void ground_contact_note_heard(struct ground_contact *contact, bool has_current_zones);

void ground_contact_hear_beacon(struct ground_contact *contact, const struct mesh_beacon *beacon);

/* How much later than on a shared channel this vehicle may learn what another vehicle does. */
double ground_contact_neighbour_delay_s(const struct ground_contact *contact);

/* How long ago the link was last good. */
int64_t ground_contact_outage_ms(const struct ground_contact *contact);

/* Whether the outage has lasted for 5 s. */
bool ground_contact_is_lost(const struct ground_contact *contact);
