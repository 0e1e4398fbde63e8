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
    allowed_already: "You have already allowed this, and that access is in place. Allowing again does not replace it. Cancel ends it.",
        "Ya lo has permitido y ese acceso sigue activo. Permitirlo de nuevo no lo sustituye. Si cancelas, se retira.";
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
    bad_request_help: "The link or the form is incomplete or damaged.", "El enlace o el formulario está incompleto o dañado.";
    expired: "This page has expired", "Esta página ha caducado";
    expired_help: "It was open for too long, or cookies are blocked.", "Estuvo abierta demasiado tiempo o las cookies están bloqueadas.";
    refused: "You could not be signed in", "No se pudo iniciar tu sesión";
    refused_help: "The sign-in was cancelled, or the account was refused. If it keeps happening, ask whoever runs this server.",
        "Se canceló el inicio de sesión o se rechazó la cuenta. Si se repite, consulta a quien administra este servidor.";
    unavailable: "The service is unavailable", "El servicio no está disponible";
    unavailable_help: "This server cannot reach its database or the service. Try again in a moment.",
        "Este servidor no puede acceder a su base de datos o al servicio. Inténtalo de nuevo en un momento.";
    forbidden: "You do not have permission for this", "No tienes permiso para esto";
    forbidden_help: "Your role does not allow it. Whoever runs this server decides what each role may do.",
        "Tu rol no lo permite. Quien administra este servidor decide qué puede hacer cada rol.";
    not_found: "There is nothing here", "Aquí no hay nada";
    not_found_help: "The address may be wrong, or what it led to has expired or belongs to another account.",
        "Puede que la dirección sea incorrecta, o que su contenido haya caducado o sea de otra cuenta.";
    nothing_done: "Nothing was sent or changed.", "No se envió ni se cambió nada.";
    maybe_done: "Your choice may not have been saved. Go back to see where it stands.",
        "Puede que tu elección no se haya guardado. Vuelve atrás para ver cómo está.";
    try_again: "Try again", "Intentar de nuevo";
    go_back: "Go back", "Volver";
    switch_account: "Use another account", "Usar otra cuenta";
    open_console: "Open the console", "Abrir la consola";
    front_page: "Go to the start page", "Ir a la página de inicio";
    back_to_assistant: "If you came from an assistant, go back to it and connect again.", "Si vienes de un asistente, vuelve a él y conecta de nuevo.";

    front_title: "Connect an assistant to {}", "Conecta un asistente a {}";
    front_help: "Add this address to your AI assistant, as a connector or MCP server.", "Añade esta dirección a tu asistente de IA, como conector o servidor MCP.";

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
    activity_help: "What the assistants have done, newest first.", "Lo que han hecho los asistentes, empezando por lo más reciente.";
    no_activity: "No calls match.", "Ninguna llamada coincide.";
    time: "Time (UTC)", "Hora (UTC)";
    caller: "Person or key", "Quién";
    assistant: "Assistant", "Asistente";
    operation: "Action", "Acción";
    operation_id: "Operation", "Operación";
    outcome: "Outcome", "Resultado";
    status: "HTTP status", "Estado HTTP";
    duration: "Duration", "Duración";
    sent: "Request", "Solicitud";
    received: "Answer", "Respuesta";
    period: "Period", "Periodo";
    any: "Any", "Cualquiera";
    last_hour: "Last hour", "Última hora";
    last_day: "Last day", "Último día";
    last_week: "Last week", "Última semana";
    last_month: "Last 30 days", "Últimos 30 días";
    filter: "Filter", "Filtrar";
    older: "Older calls", "Llamadas anteriores";
    only_of_script: "These are the calls of one script.", "Estas son las llamadas de un solo script.";
    only_of_assistant: "These are the calls of one assistant.", "Estas son las llamadas de un solo asistente.";
    show_all: "Show all", "Mostrar todas";
    script: "Script {}", "Script {}";
    unread_request: "A request that was not read", "Una solicitud que no se leyó";
    counted: "{} more refused calls", "{} llamadas rechazadas más";
    succeeded: "Done", "Hecha";
    failed: "Failed", "Fallida";
    not_sent: "Refused", "Rechazada";
    replayed: "Replayed", "Repetida";
    held: "Held", "Retenida";
    unknown: "Outcome unknown", "Resultado desconocido";
    went_wrong: "Any failure", "Cualquier fallo";
    see_approval: "See the approval", "Ver la aprobación";
    input: "Input", "Entrada";
    output: "Output", "Salida";
    no_payloads: "Its input and output were not kept.", "No se guardaron su entrada ni su salida.";
    payloads_forbidden: "Reading inputs and outputs needs a permission of its own.", "Leer entradas y salidas requiere un permiso aparte.";

    was_done: "{} accepted it.", "{} la aceptó.";
    was_replayed: "It repeated an earlier call, so it was not sent again.", "Repetía una llamada anterior, así que no se envió de nuevo.";
    was_held: "It was held for a person to decide, and this call sent nothing.", "Se retuvo para que decida una persona y esta llamada no envió nada.";
    was_refused: "This server refused it, and sent nothing.", "Este servidor la rechazó y no envió nada.";
    was_rejected: "{} rejected it.", "{} la rechazó.";
    was_unauthorised: "{} did not accept the account's credential.", "{} no aceptó la credencial de la cuenta.";
    was_forbidden: "{} does not let this account do it.", "{} no permite que esta cuenta lo haga.";
    was_missing: "{} did not find what it refers to.", "{} no encontró aquello a lo que se refiere.";
    was_busy: "{} was too busy, and asked to try later.", "{} estaba saturado y pidió intentarlo más tarde.";
    was_broken: "{} had a fault of its own.", "{} tuvo un fallo propio.";
    was_unreachable: "{} could not be reached.", "No se pudo contactar con {}.";
    was_unanswered: "No answer has come from {}.", "No ha llegado respuesta de {}.";
    not_done: "It was not done.", "No se realizó.";
    may_be_done: "It may or may not have been done. Check in {} before trying again.", "Puede que se haya realizado o no. Compruébalo en {} antes de repetirla.";
    why_not_granted: "Not granted to this assistant", "No concedida a este asistente";
    why_unknown: "There is no such action", "No existe esa acción";
    why_invalid: "Invalid arguments", "Argumentos no válidos";
    why_over_rate: "Too many calls at once", "Demasiadas llamadas a la vez";
    why_denied: "A person denied it", "Una persona la denegó";
    why_counted: "Too many in a minute to list", "Demasiadas en un minuto para listarlas";
    why_unproved: "The account could not be checked", "No se pudo comprobar la cuenta";

    overview: "Overview", "Resumen";
    overview_help: "How many calls there were, and which went wrong.", "Cuántas llamadas hubo y cuáles salieron mal.";
    calls: "Calls", "Llamadas";
    failures: "Failures", "Fallos";
    failure_rate: "Share", "Proporción";
    over_time: "Calls over time", "Llamadas a lo largo del tiempo";
    tallest: "The tallest bar is {}.", "La barra más alta es {}.";
    as_table: "Show as a table", "Mostrar como tabla";
    right_now: "Now", "Ahora";
    fail_most: "Actions that fail most", "Acciones que más fallan";
    no_failures: "Nothing failed in this period.", "No falló nada en este periodo.";
    other_requests: "Requests that were not read or not listed", "Solicitudes no leídas o no listadas";

    approvals: "Approvals", "Aprobaciones";
    approvals_help: "Nothing here is sent until a person approves it.", "Nada de esto se envía hasta que una persona lo apruebe.";
    approval: "Approval", "Aprobación";
    waiting_calls: "Waiting", "Pendientes";
    decided_calls: "Decided", "Decididas";
    no_approvals: "Nothing is waiting.", "No hay nada pendiente.";
    no_decisions: "Nothing was decided lately.", "No se ha decidido nada últimamente.";
    see_waiting: "All waiting calls", "Todas las llamadas pendientes";
    asked_by: "Asked by {}, for {}", "Lo pide {}, para {}";
    asked_for: "Asked for {}", "Se pide para {}";
    reason: "Why you are asked:", "Por qué se te pregunta:";
    held_always: "This kind of action always needs approval.", "Este tipo de acción siempre requiere aprobación.";
    held_uncounted: "The call gives no “{}”, so it could affect any number of records.", "La llamada no indica «{}», así que podría afectar a cualquier cantidad de registros.";
    held_over_calls: "The assistant may do this {} times in {} without asking, and this is more.", "El asistente puede hacerlo {} veces en {} sin preguntar, y esto lo supera.";
    held_over_values: "The assistant may use {} different values of “{}” in {} without asking, and this is more.",
        "El asistente puede usar {} valores distintos de «{}» en {} sin preguntar, y esto lo supera.";
    cannot_be_undone: "This cannot be undone.", "Esto no se puede deshacer.";
    yes: "Yes", "Sí";
    no: "No", "No";
    no_value: "No value", "Sin valor";
    empty: "Empty", "Vacío";
    record_gone: "No such record exists now", "Ese registro ya no existe";
    record_unnamed: "Its name could not be looked up.", "No se pudo consultar su nombre.";
    partly_shown: "It is too long to show whole here. Read the exact request.", "Es demasiado larga para mostrarla entera aquí. Lee la solicitud exacta.";
    open_large: "This call is large. Open it to read it and decide.", "Esta llamada es grande. Ábrela para leerla y decidir.";
    not_kept: "The exact request was not kept, since it was large or had sensitive values.", "No se guardó la solicitud exacta, porque era grande o tenía valores sensibles.";
    exact_request: "Exact request and details", "Solicitud exacta y detalles";
    held_at: "Asked (UTC)", "Pedida (UTC)";
    expires: "Expires (UTC)", "Caduca (UTC)";
    decided_by: "Decided by", "Decidió";
    pending: "Waiting", "Pendiente";
    approved: "Approved", "Aprobada";
    denied: "Denied", "Denegada";
    cancelled: "Cancelled", "Cancelada";
    lapsed: "Expired", "Caducada";
    on_its_way: "On its way", "En camino";
    not_gone: "Not sent yet", "Aún sin enviar";
    approved_help: "It is approved, and goes as soon as the assistant's account can be used, or when the assistant repeats the call.",
        "Está aprobada y saldrá en cuanto se pueda usar la cuenta del asistente, o cuando este repita la llamada.";
    unsent_help: "Nothing was sent. It is tried again until it expires.", "No se envió nada. Se reintentará hasta que caduque.";
    sending_help: "{} has not answered yet. This page updates by itself.", "{} aún no ha respondido. Esta página se actualiza sola.";
    sent_once: "It was sent once.", "Se envió una sola vez.";
    denied_help: "Nothing was sent. The same call is refused for a day.", "No se envió nada. La misma llamada se rechazará durante un día.";
    cancelled_help: "Nothing was sent, since the assistant's access ended first.", "No se envió nada, porque antes terminó el acceso del asistente.";
    service_said: "{} said:", "{} respondió:";
    see_call: "See the call", "Ver la llamada";
    too_late: "Too late: this call had already been decided, so your choice changed nothing.", "Demasiado tarde: esta llamada ya estaba decidida, así que tu elección no cambió nada.";
    some_lapsed: "Too late for {} of the calls: they had expired, and nothing was sent.", "Demasiado tarde para {} de las llamadas: habían caducado y no se envió nada.";
    none_ticked: "No call was ticked, so nothing was decided.", "No había ninguna llamada marcada, así que no se decidió nada.";
    script_help: "One script made these calls. It goes on when the assistant runs it again.", "Un mismo script hizo estas llamadas. Continuará cuando el asistente lo ejecute de nuevo.";
    single_calls: "Single calls", "Llamadas sueltas";
    approve: "Approve and send", "Aprobar y enviar";
    deny: "Deny", "Denegar";
    approve_ticked: "Approve ticked", "Aprobar marcadas";
    deny_ticked: "Deny ticked", "Denegar marcadas";

    grants: "Connections", "Conexiones";
    grants_help: "The assistants that have access.", "Los asistentes que tienen acceso.";
    no_grants: "No assistant is connected.", "No hay ningún asistente conectado.";
    unnamed_at: "Unnamed application ({})", "Aplicación sin nombre ({})";
    person: "Person", "Persona";
    may_write: "May change", "Modifica";
    read_only: "Read-only", "Solo lectura";
    since: "Since (UTC)", "Desde (UTC)";
    last_used: "Last used (UTC)", "Último uso (UTC)";
    never_used: "Not yet", "Aún no";
    its_calls: "Its calls", "Sus llamadas";
    its_actions: "What it can do", "Qué puede hacer";
    revoke: "Revoke", "Revocar";
    revoke_question: "Revoke {}?", "¿Revocar {}?";
    revoke_help: "It loses its access at once, and any of its calls that wait for approval are cancelled. What it has already done stays done.",
        "Pierde el acceso de inmediato y se cancelan sus llamadas pendientes de aprobación. Lo que ya hizo no se deshace.";
    revoke_now: "Revoke access", "Revocar el acceso";
    keep_access: "Keep it", "Conservarlo";
    revoked: "{} no longer has access. Any of its calls that waited for approval were cancelled.",
        "{} ya no tiene acceso. Se cancelaron sus llamadas pendientes de aprobación, si las había.";
    more: "More", "Más";

    catalogue: "Catalogue", "Catálogo";
    catalogue_help: "What an assistant can do, as its own search finds it.", "Lo que puede hacer un asistente, tal como lo encuentra su propia búsqueda.";
    no_operations: "No action matches.", "Ninguna acción coincide.";
    could_be_given: "All that could be allowed", "Todo lo que se podría permitir";
    search: "Search", "Buscar";
    area: "Area", "Área";
    effect: "Effect", "Efecto";
    reads: "Reads", "Lee";
    writes: "Writes", "Escribe";
    destroys: "Irreversible", "Irreversible";
    may_be_held: "It may wait for a person's approval.", "Puede quedar a la espera de que una persona la apruebe.";
    takes: "What it takes", "Qué datos recibe";
    field: "Field", "Campo";
    kind: "Type", "Tipo";
    needed: "Required", "Obligatorio";
    meaning: "Description", "Descripción";
    whole_contract: "What the assistant reads about it", "Lo que lee el asistente sobre ella";
}
