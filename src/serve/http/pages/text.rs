//! Every word of the pages, in English and Spanish. `{}` stands for a name.

macro_rules! texts {
    ($($name:ident: $en:literal, $es:literal;)*) => {
        /// The words of one language.
        pub(in crate::serve::http) struct Text {
            $(pub $name: &'static str,)*
        }

        pub(super) static ENGLISH: Text = Text { $($name: $en,)* };
        pub(super) static SPANISH: Text = Text { $($name: $es,)* };
    };
}

texts! {
    language: "en", "es";
    other_language: "es", "en";
    other_language_name: "Español", "English";
    skip: "Skip to content", "Saltar al contenido";

    connect: "Connect {}", "Conectar {}";
    wants_access: "It asks to use your {} account.", "Solicita usar tu cuenta de {}.";
    unnamed_client: "an unnamed application", "una aplicación sin nombre";
    returns_to: "Access will be handed to", "El acceso se entregará a";
    described_by: "The application is described by {}.", "La aplicación está descrita por {}.";
    unverified: "The application chose its own name. Go by this address.", "La aplicación eligió su propio nombre. Guíate por esta dirección.";
    local_warning: "This is a program on your own device. Continue only if you have just started the connection yourself.",
        "Es un programa de tu propio dispositivo. Continúa solo si acabas de iniciar tú la conexión.";
    can_read: "It can read what you can read.", "Puede leer lo que tú puedes leer.";
    only_read: "It cannot change anything.", "No puede modificar nada.";
    may_change: "What may it change?", "¿Qué puede modificar?";
    may_change_help: "Only what you tick, and never more than you can change yourself.", "Solo lo que marques, y nunca más de lo que tú puedes modificar.";
    only_these: "Only this: {}", "Solo esto: {}";
    every_action: "See every action of each box", "Ver todas las acciones de cada casilla";
    no_undo: "Irreversible", "Irreversible";
    allowed_already: "You have already allowed this, and that access is in place. Cancel ends it.",
        "Ya lo has permitido y ese acceso sigue activo. Si cancelas, se retira.";
    can_destroy: "Includes irreversible actions", "En parte irreversible";
    and_more: "and {} more", "y {} más";
    api_key: "Your {} API key", "Tu clave de API de {}";
    key_stays: "It is stored encrypted, and the application never sees it.", "Se guarda cifrada y la aplicación nunca la ve.";
    allow: "Allow", "Permitir";
    allow_and_sign_in: "Allow and sign in", "Permitir e iniciar sesión";
    key_instead: "Or leave it empty, and sign in on the next page.", "O déjala vacía e inicia sesión en la página siguiente.";
    cancel: "Cancel", "Cancelar";
    revoke_later: "You can end this access at any time in the console.", "Puedes retirar este acceso cuando quieras desde la consola.";
    wrong_key: "The API did not accept that key.", "La API no aceptó esa clave.";

    key_invalid: "{} did not accept that key, so nothing was connected. Copy it again and paste it here.",
        "{} no aceptó esa clave, así que no se conectó nada. Cópiala de nuevo y pégala aquí.";
    key_forbidden: "{} does not let that key read your account, so nothing was connected. Use a key with more permissions.",
        "{} no permite que esa clave lea tu cuenta, así que no se conectó nada. Usa una clave con más permisos.";
    account_forbidden: "{} refused that account, so nothing was connected. Sign out there, and try again with another.",
        "{} rechazó esa cuenta, así que no se conectó nada. Cierra allí la sesión e inténtalo con otra.";
    sign_in_failed: "Signing in at {} did not work, so nothing was connected. Try again, or cancel.",
        "No se pudo iniciar sesión en {}, así que no se conectó nada. Inténtalo de nuevo o cancela.";
    workspace_unusable: "That workspace cannot be used from here, so nothing was connected. Try another, or ask whoever runs this server.",
        "Ese espacio de trabajo no se puede usar desde aquí, así que no se conectó nada. Prueba con otro o consulta a quien administra este servidor.";
    consent_late: "Your sign-in expired, so nothing was connected. Your boxes are kept: try again, or cancel.",
        "Tu inicio de sesión caducó, así que no se conectó nada. Tus casillas se han conservado: inténtalo de nuevo o cancela.";
    consent_unavailable: "{} is not available right now, so nothing was done. Try again in a moment.",
        "{} no está disponible ahora, así que no se hizo nada. Inténtalo de nuevo en un momento.";

    last_step: "One last step.", "Un último paso.";
    signed_in_as: "Signed in as {}.", "Sesión iniciada como {}.";
    choose_workspace: "Which workspace may it use?", "¿Qué espacio de trabajo puede usar?";
    less_than_ticked: "It will get less than you ticked.", "Recibirá menos de lo que marcaste.";
    changes_all: "It can make changes in {}.", "Puede hacer cambios en {}.";
    changes_some: "It can make some changes in {}.", "Puede hacer algunos cambios en {}.";
    changes_none: "It cannot make changes in {}.", "No puede hacer cambios en {}.";
    beyond_role: "Your role does not allow them.", "Tu rol no los permite.";
    partly_beyond_role: "Your role allows only this: {}", "Tu rol solo permite esto: {}";
    beyond_workspace: "This workspace does not have them.", "Este espacio de trabajo no los tiene.";
    beyond_sign_in: "Your sign-in at {} does not allow them.", "Tu inicio de sesión en {} no los permite.";
    withheld_remedy: "If you have signed in here before, {} may be keeping what you allowed then. Remove this server from your account's authorised applications there, and try again.",
        "Si ya habías iniciado sesión aquí, puede que {} conserve lo que permitiste entonces. Quita allí este servidor de las aplicaciones autorizadas de tu cuenta e inténtalo de nuevo.";
    change_choices: "Try again with other boxes or another account", "Volver a intentarlo con otras casillas u otra cuenta";

    access_allowed: "Access allowed", "Acceso permitido";
    access_allowed_help: "The application can now finish connecting.", "La aplicación ya puede terminar de conectarse.";
    access_denied: "You cancelled", "Has cancelado";
    nothing_connected: "Nothing was connected.", "No se conectó nada.";
    opens_by_itself: "Your browser may ask to open the application. After that, you can close this page.",
        "Puede que tu navegador te pida abrir la aplicación. Después puedes cerrar esta página.";
    access_withdrawn: "Access ended", "Acceso retirado";
    access_withdrawn_help: "The access that you had allowed no longer works. What the application did with it is not undone.",
        "El acceso que habías permitido ya no funciona. Lo que la aplicación hizo con él no se deshace.";
    connect_again: "You can close this page, and connect again from the application at any time.",
        "Puedes cerrar esta página y volver a conectar desde la aplicación cuando quieras.";
    back_to: "Back to {}", "Volver a {}";
    see_connections: "See which assistants have access", "Ver qué asistentes tienen acceso";
    unknown_client: "This server does not know the application", "Este servidor no conoce la aplicación";
    unknown_client_help: "Remove this server from the application's settings, and add it again.",
        "Quita este servidor de los ajustes de la aplicación y añádelo de nuevo.";
    faulty_request: "The application sent a faulty request", "La aplicación envió una solicitud incorrecta";
    faulty_request_help: "Go back to the application and connect again. If this page returns, send the details to whoever runs this server.",
        "Vuelve a la aplicación y conecta de nuevo. Si esta página se repite, envía los detalles a quien administra este servidor.";
    for_developer: "Technical details", "Detalles técnicos (en inglés)";
    stray_step: "This step cannot go on", "Este paso no puede continuar";
    stray_step_help: "It is already finished, or was begun in another browser. This page has changed nothing.",
        "Ya terminó o se empezó en otro navegador. Esta página no ha cambiado nada.";
    stray_step_remedy: "If the application is not connected, go back to it and connect again, in one browser and with cookies allowed.",
        "Si la aplicación no está conectada, vuelve a ella y conecta de nuevo, en un solo navegador y con las cookies permitidas.";

    bad_request: "This request cannot be accepted", "No se puede aceptar esta solicitud";
    bad_request_help: "Go back to the application and connect again.", "Vuelve a la aplicación y conecta de nuevo.";
    expired: "This page has expired", "Esta página ha caducado";
    expired_help: "Start again, in one browser and with cookies allowed.", "Empieza de nuevo, en un solo navegador y con las cookies permitidas.";
    refused: "You could not be signed in", "No se pudo iniciar tu sesión";
    refused_help: "Start again. If it keeps happening, ask whoever runs this server.", "Empieza de nuevo. Si se repite, consulta a quien administra este servidor.";
    unavailable: "The service is unavailable", "El servicio no está disponible";
    unavailable_help: "Try again in a moment.", "Inténtalo de nuevo en un momento.";
    forbidden: "You do not have permission for this", "No tienes permiso para esto";
    forbidden_help: "Whoever runs this server decides what each role may do.", "Quien administra este servidor decide qué puede hacer cada rol.";
    not_found: "There is nothing here", "Aquí no hay nada";
    not_found_help: "It may have expired, or belong to someone else.", "Puede que haya caducado o que sea de otra persona.";

    console: "Console", "Consola";
    sign_in: "Sign in", "Iniciar sesión";
    sign_in_help: "See what your assistants have done, decide on held calls and end access.",
        "Consulta qué han hecho tus asistentes, decide sobre las llamadas retenidas y retira accesos.";
    sign_in_with: "Sign in with {}", "Iniciar sesión con {}";
    sign_out: "Sign out", "Cerrar sesión";
    i_am_operator: "I run this server", "Administro este servidor";
    operator: "Operator", "Operador";
    operator_secret: "Operator's secret", "Secreto del operador";
    wrong_secret: "That is not the operator's secret.", "Ese no es el secreto del operador.";

    activity: "Activity", "Actividad";
    activity_help: "Every call, newest first. Times are in UTC.", "Todas las llamadas, de la más reciente a la más antigua. Las horas son UTC.";
    no_activity: "No calls match.", "Ninguna llamada coincide.";
    time: "Time", "Hora";
    caller: "Caller", "Quién llama";
    operation: "Operation", "Operación";
    outcome: "Outcome", "Resultado";
    status: "Status", "Estado";
    duration: "Duration", "Duración";
    sent: "Sent", "Enviado";
    received: "Received", "Recibido";
    period: "Period", "Periodo";
    any: "Any", "Cualquiera";
    last_hour: "Last hour", "Última hora";
    last_day: "Last day", "Último día";
    last_week: "Last week", "Última semana";
    filter: "Filter", "Filtrar";
    older: "Older calls", "Llamadas anteriores";
    succeeded: "Done", "Hecha";
    failed: "Failed", "Fallida";
    not_sent: "Refused", "Rechazada";
    replayed: "Replayed", "Repetida";
    held: "Held", "Retenida";
    unknown: "Unknown", "Desconocido";
    approval: "Approval", "Aprobación";
    input: "Input", "Entrada";
    output: "Output", "Salida";
    no_payloads: "Its input and output were not kept.", "No se guardaron su entrada ni su salida.";
    payloads_forbidden: "Reading inputs and outputs needs a permission of its own.", "Leer entradas y salidas requiere un permiso aparte.";

    approvals: "Approvals", "Aprobaciones";
    approvals_help: "These calls are held. Nothing is sent until a person approves it.", "Estas llamadas están retenidas. No se envía nada hasta que una persona lo apruebe.";
    no_approvals: "Nothing is waiting.", "No hay nada pendiente.";
    reason: "Why it is held:", "Motivo de la retención:";
    will_be_sent: "What will be sent", "Lo que se enviará";
    expires: "Expires", "Caduca";
    pending: "Waiting", "Pendiente";
    approved: "Approved", "Aprobada";
    denied: "Denied", "Denegada";
    dispatched: "Sent", "Enviada";
    decided_by: "Decided by", "Decidió";
    approved_help: "It has not gone yet. It is sent by a server that has the caller's credential, or else when the assistant repeats the call.",
        "Aún no ha salido. La enviará un servidor que tenga la credencial o, si no, saldrá cuando el asistente repita la llamada.";
    denied_help: "Nothing was sent. The denial stands for a day.", "No se envió nada. La denegación dura un día.";
    dispatched_help: "It was sent once. Repeating the call gives the assistant its outcome.", "Se envió una sola vez. Si el asistente repite la llamada, recibirá el resultado.";
    approve: "Approve and send", "Aprobar y enviar";
    deny: "Deny", "Denegar";

    grants: "Connections", "Conexiones";
    grants_help: "The assistants that have access. Revoking ends it at once.", "Los asistentes que tienen acceso. Al revocarlo, termina de inmediato.";
    no_grants: "No assistant is connected.", "No hay ningún asistente conectado.";
    application: "Application", "Aplicación";
    person: "Person", "Persona";
    may_write: "May change", "Modifica";
    read_only: "Read-only", "Solo lectura";
    since: "Since", "Desde";
    revoke: "Revoke", "Revocar";
    more: "More", "Más";

    catalogue: "Catalogue", "Catálogo";
    catalogue_help: "The operations that an assistant can be given.", "Las operaciones que se pueden conceder a un asistente.";
    no_operations: "No operation matches.", "Ninguna operación coincide.";
    search: "Search", "Buscar";
    route: "Route", "Ruta";
    area: "Area", "Área";
    effect: "Effect", "Efecto";
    reads: "Reads", "Lee";
    writes: "Writes", "Escribe";
    destroys: "Irreversible", "Irreversible";
}
