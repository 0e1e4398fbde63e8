/* Linux maps a program's code in large runs of pages. Code that many servers never run is put
   together here, so that it does not come into memory beside code that they do. */
SECTIONS {
  .text.hosting : {
    *(.text.*wholeapi*serve*http* .text.*axum* .text.*streamable_http* .text.*hyper*server* .text.*multi_thread*)
    *(.text.*postgres* .text.*jsonwebtoken* .text.*serde_path_to_error*)
    *(.text.*prometheus* .text.*askama*)
  }
  .text.seldom : { *(.text.*3fmt5Debug* .text.*gimli* .text.*clap_complete* .text.*oauth2* .text.*toml_* .text.*encoding_rs*) }
  .text.patterns : { *(.text.*regex*) }
  .text.tls : { *(.text.*rustls* .text.*webpki* .text.*4ring*) }
  .text.store : { *(.text.*sqlite* .text.*wholeapi*approval* .text.*wholeapi*replay*) *libsqlite3_sys*:*(.text*) }
  .text.scripts : { *(.text.*rquickjs* .text.*wholeapi*tools*script*) *librquickjs_sys*:*(.text*) }
  .text.operations : { *(.text.*wholeapi_generated*) }
} INSERT AFTER .text;
