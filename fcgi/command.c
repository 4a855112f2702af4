/* Flight commands, which the ground alone knows and checks. */
#include "core/base/text.h"
#include "core/control/client.h"
#include "fcgi/handlers.h"

json_t *command_send(struct request *request, struct error *err)
{
    int64_t mission_id = 0;
    int64_t drone_id = 0;
    char name[16];

    if (!request_id(request, "missionId", &mission_id, err) ||
        !request_id(request, "droneId", &drone_id, err)) {
        return NULL;
    }
    text_copy(name, sizeof name, request_text(request, "command"));
    return control_command_flight(name, mission_id, drone_id, err);
}
