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
    can_read: "It will be able to read what you can read.", "Podrá leer lo que tú puedes leer.";
    only_read: "It will not be able to change anything.", "No podrá modificar nada.";
    may_change: "Also let it make changes in", "Permitir también que haga cambios en";
    can_destroy: "Includes irreversible actions", "Incluye acciones irreversibles";
    and_more: "and {} more", "y {} más";
    api_key: "Your {} API key", "Tu clave de API de {}";
    key_stays: "It is stored encrypted, and the application never sees it.", "Se guarda cifrada y la aplicación nunca la ve.";
    allow: "Allow", "Permitir";
    allow_and_sign_in: "Allow and sign in", "Permitir e iniciar sesión";
    key_instead: "Or leave it empty, and sign in on the next page.", "O déjala vacía e inicia sesión en la página siguiente.";
    cancel: "Cancel", "Cancelar";
    revoke_later: "You can end this access at any time in the console.", "Puedes retirar este acceso cuando quieras desde la consola.";
    wrong_key: "The API did not accept that key.", "La API no aceptó esa clave.";

    last_step: "One last step", "Un último paso";
    signed_in_as: "Signed in as {}.", "Sesión iniciada como {}.";
    choose_workspace: "Which workspace may it use?", "¿Qué espacio de trabajo puede usar?";
    withheld: "Your sign-in did not allow changes in these areas, so they stay read-only:", "Tu inicio de sesión no permitió cambios en estas áreas, así que serán de solo lectura:";
    withheld_remedy: "If you authorised this server before, remove it from your {} account and connect again.",
        "Si ya habías autorizado este servidor, quítalo de tu cuenta de {} y vuelve a conectar.";
    proceed: "Continue", "Continuar";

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
