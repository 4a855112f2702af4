#include "vehicle/radio/ground_contact.h"

#include "core/flight/heights.h"
#include "core/mesh/radio/pairs.h"

enum { LOST_AFTER_MS = 5000 };

void ground_contact_init(struct ground_contact *contact, const struct vehicle_config *config,
                         const struct vehicle_clock *clock)
{
    *contact = (struct ground_contact){ config, clock, .linked_ms = clock->now_ms };
}

/* A landed vehicle with another spacing keeps talking, so that the ground can name the fault. */
bool ground_contact_check_settings(struct ground_contact *contact, const struct mesh_beacon *beacon,
                                   bool is_armed)
{
    const struct vehicle_config *config = contact->config;

    contact->has_other_spacing =
        !heights_suit_spacing(&config->limits, config->id, beacon->layer_spacing_m);
    contact->has_other_settings =
        beacon->slot_count != config->mesh.schedule.slot_count ||
        beacon->slot_ms != config->mesh.schedule.slot_ms ||
        beacon->heights_code != heights_code(&config->limits, &config->mesh.schedule) ||
        (contact->has_other_spacing && is_armed);
    return !contact->has_other_settings;
}

void ground_contact_note_heard(struct ground_contact *contact, bool has_current_zones)
{
    contact->was_heard = true;
    if (has_current_zones) {
        contact->linked_ms = contact->clock->now_ms;
    }
}

void ground_contact_hear_beacon(struct ground_contact *contact, const struct mesh_beacon *beacon)
{
    contact->has_pairs = beacon->has_pairs;
    contact->has_late_radio = beacon->late_radio_vehicles >> contact->config->id & 1;
    contact->has_bad_radio = beacon->bad_radio_vehicles >> contact->config->id & 1;
}

double ground_contact_neighbour_delay_s(const struct ground_contact *contact)
{
    return contact->has_pairs ? PAIRS_NEIGHBOUR_DELAY_MS / 1000.0 : 0;
}

int64_t ground_contact_outage_ms(const struct ground_contact *contact)
{
    return contact->clock->now_ms - contact->linked_ms;
}

bool ground_contact_is_lost(const struct ground_contact *contact)
{
    return ground_contact_outage_ms(contact) >= LOST_AFTER_MS;
}
