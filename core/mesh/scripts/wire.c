#include "core/mesh/scripts/wire.h"

#include <string.h>

#include "core/base/json.h"

static ProtobufCBinaryData encode_hash(const struct script_hash *hash)
{
    return (ProtobufCBinaryData){ sizeof hash->bytes, (uint8_t *)hash->bytes };
}

OCONTSOLAR__ScriptRequest *script_wire_encode_request(const struct mesh_script_request *request,
                                                      OCONTSOLAR__ScriptRequest *wire)
{
    ocontsolar__script_request__init(wire);
    wire->label = request->label;
    wire->offset = request->offset;
    wire->end = request->end;
    return request->is_present ? wire : NULL;
}

OCONTSOLAR__ScriptPart *script_wire_encode_part(const struct mesh_script_part *part,
                                                struct script_wire *storage)
{
    OCONTSOLAR__ScriptPart *wire = &storage->part;

    ocontsolar__script_part__init(wire);
    wire->label = part->label;
    wire->offset = part->offset;
    wire->wholelength = part->whole_length;
    wire->content = (ProtobufCBinaryData){ part->length, (uint8_t *)part->bytes };
    return wire;
}

static OCONTSOLAR__ScriptRun *encode_run(const struct mesh_script_run *run,
                                         OCONTSOLAR__ScriptRun *wire)
{
    ocontsolar__script_run__init(wire);
    wire->serial = run->serial;
    wire->bundlehash = encode_hash(&run->bundle);
    wire->missionid = (uint64_t)run->mission_id;
    wire->isfallback = run->is_fallback;
    return run->serial ? wire : NULL;
}

OCONTSOLAR__ScriptOffer *script_wire_encode_offer(const struct mesh_script_offer *offer,
                                                  struct script_wire *storage)
{
    OCONTSOLAR__ScriptOffer *wire = &storage->offer;

    ocontsolar__script_offer__init(wire);
    wire->sethash = encode_hash(&offer->set);
    wire->bootids = (uint32_t *)offer->boot_ids;
    wire->n_bootids = offer->boot_id_count;
    return wire;
}

OCONTSOLAR__ScriptReply *script_wire_encode_reply(const struct mesh_script_reply *reply,
                                                  struct script_wire *storage)
{
    OCONTSOLAR__ScriptReply *wire = &storage->reply;

    ocontsolar__script_reply__init(wire);
    wire->bootid = reply->boot_id;
    wire->storedserial = reply->stored_serial;
    wire->request = script_wire_encode_request(&reply->request, &storage->request);
    return wire;
}

void script_wire_encode_status(const struct mesh_script_status *scripts,
                               OCONTSOLAR__VehicleStatus *wire, struct script_wire *storage)
{
    wire->scriptrequest = script_wire_encode_request(&scripts->request, &storage->request);
    wire->scriptrun = encode_run(&scripts->run, &storage->run);
    wire->scriptpart =
        scripts->part.is_present ? script_wire_encode_part(&scripts->part, storage) : NULL;
}

static bool decode_hash(ProtobufCBinaryData wire, struct script_hash *hash)
{
    if (wire.len != sizeof hash->bytes) {
        return false;
    }
    memcpy(hash->bytes, wire.data, wire.len);
    return true;
}

struct mesh_script_request script_wire_decode_request(const OCONTSOLAR__ScriptRequest *wire)
{
    return wire ? (struct mesh_script_request){ true, wire->label, wire->offset, wire->end }
                : (struct mesh_script_request){ 0 };
}

bool script_wire_decode_part(const OCONTSOLAR__ScriptPart *wire, struct mesh_script_part *part)
{
    *part = (struct mesh_script_part){ true, wire->label, wire->offset, wire->wholelength,
                                       .length = wire->content.len };
    if (part->length > MESH_SCRIPT_PART_BYTES || part->whole_length > MESH_MAX_SCRIPT_BYTES ||
        (uint64_t)part->offset + part->length > part->whole_length) {
        return false;
    }
    if (part->length > 0) {
        memcpy(part->bytes, wire->content.data, part->length);
    }
    return true;
}

static bool decode_run(const OCONTSOLAR__ScriptRun *wire, struct mesh_script_run *run)
{
    *run = (struct mesh_script_run){ wire->serial, .mission_id = (int64_t)wire->missionid,
                                     .is_fallback = wire->isfallback };
    return wire->missionid <= ID_MAX && decode_hash(wire->bundlehash, &run->bundle);
}

bool script_wire_decode_offer(const OCONTSOLAR__ScriptOffer *wire, struct mesh_script_offer *offer)
{
    if (wire->n_bootids > MESH_MAX_OFFERED_VEHICLES) {
        return false;
    }
    *offer = (struct mesh_script_offer){ .boot_id_count = wire->n_bootids };
    for (size_t i = 0; i < wire->n_bootids; i++) {
        offer->boot_ids[i] = wire->bootids[i];
    }
    return decode_hash(wire->sethash, &offer->set);
}

struct mesh_script_reply script_wire_decode_reply(const OCONTSOLAR__ScriptReply *wire)
{
    return (struct mesh_script_reply){ wire->bootid, wire->storedserial,
                                       script_wire_decode_request(wire->request) };
}

bool script_wire_decode_status(const OCONTSOLAR__VehicleStatus *wire,
                               struct mesh_script_status *scripts)
{
    *scripts =
        (struct mesh_script_status){ .request = script_wire_decode_request(wire->scriptrequest) };
    return (!wire->scriptrun || decode_run(wire->scriptrun, &scripts->run)) &&
           (!wire->scriptpart || script_wire_decode_part(wire->scriptpart, &scripts->part));
}
