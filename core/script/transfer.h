/* Moves the texts of a listing from one node's catalog to another's, in parts of any size. The
 * receiver says which bytes it lacks, so either node may restart, and any datagram may be lost. The
 * ground sends its scripts in this way, and a vehicle sends a script of its own that has flown. */
#pragma once

#include "core/script/catalog.h"

/* A receiver overhears the parts that other vehicles have asked for, of this many texts. */
enum { DOWNLOAD_TEXTS = 8 };

struct download_text {
    struct script_hash hash;
    size_t length;
    char *bytes; /* NULL until the first part has arrived */
    bool *has_byte;
};

/* One text by itself, which may be any bytes. Adding a part returns true once the text is whole. */
bool download_text_add(struct download_text *text, const struct mesh_script_part *part);
struct mesh_script_request download_text_request(const struct download_text *text, uint32_t label);
void download_text_drop(struct download_text *text);

/* A zeroed download wants nothing. */
struct script_download {
    struct script_hash listing;
    struct download_text texts[DOWNLOAD_TEXTS];
    size_t count; /* 0 once the catalog has all of the listing */
};

/* Begins to fetch what the catalog lacks of the listing. The parts that have arrived are kept, if
 * their texts are still wanted. */
void download_start(struct script_download *download, const json_t *catalog,
                    const struct script_hash *listing);
void download_release(struct script_download *download);

/* Adds a text to the catalog once it is whole and matches its hash. Returns true if this part
 * completes the download. */
bool download_hear_part(struct script_download *download, json_t *catalog,
                        const struct mesh_script_part *part);

struct mesh_script_request download_request(const struct script_download *download);

/* Answers one receiver's requests. It runs ahead of the requests, so that neither a slow link nor a
 * lost request holds it up. */
struct script_upload {
    struct mesh_script_request request;
    uint32_t next_offset;
};

void upload_hear_request(struct script_upload *upload, const struct mesh_script_request *request);

/* Returns the next part, of up to `room` bytes. The part is not present if nothing is asked for, or
 * if the catalog lacks the text. */
struct mesh_script_part upload_next_part(const struct script_upload *upload, const json_t *catalog,
                                         size_t room);

/* The same, from the bytes that the request asks for. */
struct mesh_script_part upload_next_part_of(const struct script_upload *upload, const void *bytes,
                                            size_t length, size_t room);

/* Call this for every part that the receiver can have heard. */
void upload_note_sent(struct script_upload *upload, const struct mesh_script_part *part);
