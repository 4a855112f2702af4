/* Converts the structs of messages.h to and from protobuf, for the mesh's encoder and
 * decoder. An encoded message points into its source, and into the `storage` that the caller
 * provides. A decoder returns false if a value is out of range. */
#pragma once

#include "core/mesh/mesh.pb-c.h"
#include "core/mesh/scripts/messages.h"

struct script_wire {
    OCONTSOLAR__ScriptOffer offer;
    OCONTSOLAR__ScriptRequest request;
    OCONTSOLAR__ScriptPart part;
    OCONTSOLAR__ScriptRun run;
    OCONTSOLAR__ScriptReply reply;
};

OCONTSOLAR__ScriptOffer *script_wire_encode_offer(const struct mesh_script_offer *offer,
                                                  struct script_wire *storage);
OCONTSOLAR__ScriptPart *script_wire_encode_part(const struct mesh_script_part *part,
                                                struct script_wire *storage);
OCONTSOLAR__ScriptReply *script_wire_encode_reply(const struct mesh_script_reply *reply,
                                                  struct script_wire *storage);
/* NULL stands for a request that is not present, here and in its decoder. */
OCONTSOLAR__ScriptRequest *script_wire_encode_request(const struct mesh_script_request *request,
                                                      OCONTSOLAR__ScriptRequest *wire);
void script_wire_encode_status(const struct mesh_script_status *scripts,
                               OCONTSOLAR__VehicleStatus *wire, struct script_wire *storage);

bool script_wire_decode_offer(const OCONTSOLAR__ScriptOffer *wire, struct mesh_script_offer *offer);
bool script_wire_decode_part(const OCONTSOLAR__ScriptPart *wire, struct mesh_script_part *part);
struct mesh_script_reply script_wire_decode_reply(const OCONTSOLAR__ScriptReply *wire);
struct mesh_script_request script_wire_decode_request(const OCONTSOLAR__ScriptRequest *wire);
bool script_wire_decode_status(const OCONTSOLAR__VehicleStatus *wire,
                               struct mesh_script_status *scripts);
