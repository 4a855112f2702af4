#include "fcgi/drone_state.h"

#include "core/control/client.h"

enum { CALL_TIMEOUT_MS = 1000 };

static json_t *find_drone(const json_t *drones, int64_t id)
{
    for (size_t i = 0; i < json_array_size(drones); i++) {
        if (json_integer_at(json_array_get(drones, i), "droneId") == id) {
            return json_array_get(drones, i);
        }
    }
    return NULL;
}

void drone_state_add(struct request *request, json_t *drones)
{
    struct error err;
    json_t *fleet = control_call(&CONTROL_GROUND, "fleet", NULL, CALL_TIMEOUT_MS, &err);

    (void)request;
    for (size_t i = 0; i < json_array_size(drones); i++) {
        json_t *drone = json_array_get(drones, i);
        json_attach(drone, "online", json_false());
        json_object_update(
            drone, find_drone(json_object_get(fleet, "drones"), json_integer_at(drone, "droneId")));
    }
    json_decref(fleet);
}
