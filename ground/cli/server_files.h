/* The configuration of the private mosquitto and nginx, written into the data folder. */
#pragma once

#include <stdint.h>

#include "core/base/data_folder.h"

#define BROKER_CONF DATA_RUN "/mosquitto.conf"
#define NGINX_CONF DATA_RUN "/nginx.conf"

bool server_files_write_broker(int64_t port, struct error *err);
bool server_files_write_nginx(int64_t port, const char *tile_url, struct error *err);
