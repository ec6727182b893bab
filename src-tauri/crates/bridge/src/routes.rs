//! The `/v1` routes.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::rejection::QueryRejection;
use axum::extract::{Path, Query, State};
use axum::routing::{any, get, post};
use axum::{Json, Router, middleware};
use codedrop_engine::view::{
    Claim, ConversationInfo, Error, ErrorCode, Event, NewConversation, Opening, Outgoing, Reply, Task, Turn, TurnState,
};
use codedrop_engine::{Guest, VERSION, random_id};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::failure::{Answered, Body, Failure, no_route};
use crate::wire::{
    ChatAddress, ChatMessage, Courier, FollowUp, Health, PathList, ProjectList, ReminderRequest, Told, TurnList,
    TypedPath, TypedRequest,
};
use crate::{Shared, guard, mcp, pairing, versions};

/// An extension's worker can lose a response that takes 30 seconds.
pub(crate) const MAX_WAIT: Duration = Duration::from_secs(20);
const MAX_TASKS: usize = 20;
const MAX_COMPLETIONS: usize = 8;

type Bridge = State<Arc<Shared>>;
type Id = Path<String>;

pub(crate) fn router(shared: Arc<Shared>) -> Router {
    let on_turn = |act: fn(&Guest, &str) -> Result<Turn, Error>| {
        post(move |State(shared): Bridge, Path(id): Id| async move { answer(&shared, id, act).await })
    };
    Router::new()
        .route("/v1/projects", get(projects))
        .route("/v1/projects/{id}/paths", post(complete_path))
        .route("/v1/projects/{id}/unknown-mentions", post(unknown_mentions))
        .route("/v1/conversations", post(start))
        .route("/v1/conversations/{id}", get(conversation))
        .route("/v1/conversations/{id}/messages", post(follow_up))
        .route("/v1/conversations/{id}/reminder", post(reminder))
        .route("/v1/conversations/{id}/queue", post(steer))
        .route("/v1/conversations/{id}/queue/message", post(queued_message))
        .route("/v1/conversations/{id}/queue/{request}/withdraw", post(withdraw))
        .route("/v1/conversations/{id}/address", post(set_address))
        .route("/v1/conversations/{id}/told", post(told))
        .route("/v1/conversations/{id}/turns", get(turns).post(submit))
        .route("/v1/turns/{id}", get(turn))
        .route("/v1/turns/{id}/cancel", on_turn(Guest::cancel_turn))
        .route("/v1/turns/{id}/show", on_turn(Guest::show_turn))
        .route("/v1/turns/{id}/undo", on_turn(Guest::ask_to_undo))
        .route("/v1/turns/{id}/delivered", on_turn(Guest::delivered))
        .route("/v1/turns/{id}/claim", post(claim))
        .route("/v1/turns/{id}/release", post(release))
        .route("/v1/tasks/{id}/show", post(show_task))
        .route("/mcp/{project}", any(mcp::http::serve))
        .route("/mcp/{project}/relay", post(mcp::relay::take))
        .route_layer(middleware::from_fn_with_state(shared.clone(), guard::paired_only))
        .route("/v1/health", get(async || Json(Health { name: "codedrop", version: VERSION })))
        .route("/v1/pair", post(pairing::pair))
        .fallback(no_route)
        .method_not_allowed_fallback(no_route)
        .layer(middleware::from_fn_with_state(shared.clone(), guard::local_only))
        .layer(middleware::map_response(versions::stamp))
        .with_state(shared)
}

/// Answers with what the guest does about the conversation or turn `id`.
async fn answer<T: Send + 'static>(
    shared: &Shared,
    id: String,
    act: impl FnOnce(&Guest, &str) -> Result<T, Error> + Send + 'static,
) -> Answered<T> {
    Ok(Json(shared.with(move |guest| act(guest, &id)).await?))
}

async fn projects(State(shared): Bridge) -> Answered<ProjectList> {
    Ok(Json(ProjectList { projects: shared.with(Guest::projects).await? }))
}

async fn complete_path(State(shared): Bridge, Path(id): Id, Body(body): Body<TypedPath>) -> Answered<PathList> {
    answer(&shared, id, move |guest, id| Ok(PathList { paths: guest.complete_path(id, &body.typed, MAX_COMPLETIONS)? }))
        .await
}

async fn unknown_mentions(State(shared): Bridge, Path(id): Id, Body(body): Body<TypedRequest>) -> Answered<PathList> {
    answer(&shared, id, move |guest, id| Ok(PathList { paths: guest.unknown_mentions(id, &body.request)? })).await
}

async fn start(State(shared): Bridge, Body(new): Body<NewConversation>) -> Answered<Opening> {
    Ok(Json(shared.with(|guest| guest.start_chat(new)).await?))
}

async fn conversation(State(shared): Bridge, Path(id): Id) -> Answered<ConversationInfo> {
    answer(&shared, id, Guest::conversation).await
}

async fn follow_up(State(shared): Bridge, Path(id): Id, Body(body): Body<FollowUp>) -> Answered<ChatMessage> {
    answer(&shared, id, move |guest, id| {
        hand_out(guest, id, guest.prepare_follow_up(id, &body.request)?, body.confirms)
    })
    .await
}

async fn reminder(State(shared): Bridge, Path(id): Id, Body(body): Body<ReminderRequest>) -> Answered<ChatMessage> {
    answer(&shared, id, move |guest, id| hand_out(guest, id, guest.prepare_reminder(id)?, body.confirms)).await
}

fn hand_out(guest: &Guest, id: &str, outgoing: Outgoing, confirms: Option<bool>) -> Result<ChatMessage, Error> {
    let Outgoing { message, mut receipt, .. } = outgoing;
    if let Some(receipt) = receipt.take_if(|_| confirms != Some(true)) {
        guest.told(id, &receipt)?;
    }
    Ok(ChatMessage { message, receipt })
}

async fn steer(State(shared): Bridge, Path(id): Id, Body(typed): Body<TypedRequest>) -> Answered<Value> {
    answer(&shared, id, move |guest, id| guest.steer(id, &typed.request).map(|()| json!({}))).await
}

async fn queued_message(State(shared): Bridge, Path(id): Id) -> Answered<Option<Outgoing>> {
    answer(&shared, id, Guest::prepare_queued).await
}

async fn withdraw(State(shared): Bridge, Path((id, request)): Path<(String, String)>) -> Answered<TypedRequest> {
    let request =
        request.parse().map_err(|_| Failure::new(ErrorCode::Invalid, "A queued request's id is a number."))?;
    answer(&shared, id, move |guest, id| Ok(TypedRequest { request: guest.withdraw_request(id, request)? })).await
}

async fn told(State(shared): Bridge, Path(id): Id, Body(told): Body<Told>) -> Answered<Value> {
    answer(&shared, id, move |guest, id| guest.told(id, &told.receipt).map(|()| json!({}))).await
}

async fn turns(State(shared): Bridge, Path(id): Id) -> Answered<TurnList> {
    answer(&shared, id, |guest, id| {
        let turns = guest.turns(id)?;
        let last_turns = turns.chunk_by(|a, b| a.task == b.task).rev().filter_map(<[Turn]>::last);
        let ending = last_turns.filter(|turn| turn.finished || turn.calls.is_empty()).take(MAX_TASKS);
        // A task whose folder is gone must not keep the turns from the tab.
        let tasks = ending.filter_map(|turn| guest.task(&turn.task).ok()).collect();
        Ok(TurnList { has_news: guest.has_news(id)?, queued: guest.queued_requests(id)?, tasks, turns })
    })
    .await
}

async fn set_address(State(shared): Bridge, Path(id): Id, Body(chat): Body<ChatAddress>) -> Answered<Value> {
    answer(&shared, id, move |guest, id| guest.set_chat_address(id, &chat.address).map(|()| json!({}))).await
}

async fn show_task(State(shared): Bridge, Path(id): Id) -> Answered<Task> {
    answer(&shared, id, Guest::show_task).await
}

async fn submit(State(shared): Bridge, Path(id): Id, Body(reply): Body<Reply>) -> Answered<Turn> {
    answer(&shared, id, |guest, id| guest.submit(id, reply)).await
}

async fn claim(State(shared): Bridge, Path(id): Id, Body(courier): Body<Courier>) -> Answered<Claim> {
    answer(&shared, id, |guest, id| guest.claim(id, &courier.tab.map_or_else(|| random_id(8), Ok)?)).await
}

async fn release(State(shared): Bridge, Path(id): Id, Body(courier): Body<Courier>) -> Answered<Turn> {
    answer(&shared, id, |guest, id| guest.release(id, &courier.tab.unwrap_or_default())).await
}

#[derive(Deserialize)]
struct Waiting {
    /// In seconds.
    wait: Option<f64>,
    /// Wait for a revision above this. Without it, wait for the state to change.
    after: Option<u64>,
}

async fn turn(State(shared): Bridge, Path(id): Id, query: Result<Query<Waiting>, QueryRejection>) -> Answered<Turn> {
    let Query(Waiting { wait, after }) =
        query.map_err(|_| Failure::new(ErrorCode::Invalid, "`wait` and `after` must be numbers."))?;
    let timeout =
        Duration::try_from_secs_f64(wait.unwrap_or(0.0).clamp(0.0, MAX_WAIT.as_secs_f64())).unwrap_or_default();
    let deadline = tokio::time::Instant::now() + timeout;
    let mut events = shared.guest.subscribe();
    let mut turn = answer(&shared, id.clone(), Guest::turn).await?;
    let first = turn.state;
    while after.map_or(turn.state == first && first != TurnState::Done, |after| turn.revision <= after) {
        tokio::select! {
            event = events.recv() => {
                // Having missed events is as good as hearing of this turn.
                if event.is_ok_and(|event| !matches!(event, Event::Turn { turn, .. } if turn == id)) {
                    continue;
                }
            }
            () = tokio::time::sleep_until(deadline) => break,
            () = shared.until_closed() => break,
        }
        turn = answer(&shared, id.clone(), Guest::turn).await?;
    }
    Ok(turn)
}
