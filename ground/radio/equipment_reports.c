#include "ground/radio/equipment_reports.h"

#include "core/base/memory.h"
#include "sql/missions/vehicles.h"

struct report_write {
    struct store_work work;
    struct fleet_vehicle *vehicle; /* Only for the loop. */
    uint32_t vehicle_id;
    uint32_t hash;
    struct equipment equipment;
};

static bool store_report(struct store_work *work, struct db *db, struct error *err)
{
    const struct report_write *write = (struct report_write *)work;

    return vehicles_save_equipment(db, write->vehicle_id, &write->equipment, err);
}

static void act_on_report(struct store_work *work, const struct error *failure)
{
    const struct report_write *write = (struct report_write *)work;

    if (!failure) {
        write->vehicle->equipment.carried = write->equipment;
        write->vehicle->equipment.hash = write->hash;
    }
}

void equipment_reports_hear(struct store *store, struct fleet_vehicle *vehicle,
                            const struct mesh_status *status)
{
    struct fleet_vehicle_equipment *known = &vehicle->equipment;
    struct equipment equipment;

    if (status->equipment.hash && equipment_report_add(&known->incoming, &status->equipment) &&
        equipment_reports_is_wanted(vehicle) &&
        equipment_report_read(known->incoming.text, &equipment)) {
        struct report_write *write = memory_new(1, sizeof *write);
        *write = (struct report_write){
            .work = { .run = store_report,
                      .finish = act_on_report,
                      .is_pending = &known->is_storing },
            .vehicle = vehicle,
            .vehicle_id = vehicle->id,
            .hash = known->incoming.hash,
            .equipment = equipment,
        };
        store_write(store, &write->work);
    }
}

bool equipment_reports_is_wanted(const struct fleet_vehicle *vehicle)
{
    return vehicle->contact.is_online && !vehicle->equipment.is_storing &&
           fleet_vehicle_has_new_equipment(vehicle);
}
