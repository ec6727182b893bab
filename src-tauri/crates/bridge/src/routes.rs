//! The `/v1` routes.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::rejection::QueryRejection;
use axum::extract::{Path, Query, State};
use axum::routing::{any, get, post};
use axum::{Json, Router, middleware};
use codedrop_engine::view::{
    Claim, ConversationInfo, Door, Error, ErrorCode, Event, NewConversation, Opening, Reply, Turn, TurnState,
};
use codedrop_engine::{Engine, VERSION, random_id};
use serde::Deserialize;

use crate::failure::{Answered, Body, Failure, no_route};
use crate::wire::{ChatMessage, Courier, FollowUp, Health, ProjectList, TurnList};
use crate::{Shared, guard, mcp, pairing, versions};

/// An extension's worker can lose a response that takes 30 seconds.
pub(crate) const MAX_WAIT: Duration = Duration::from_secs(20);

type Bridge = State<Arc<Shared>>;
type Id = Path<String>;

pub(crate) fn router(shared: Arc<Shared>) -> Router {
    let on_turn = |act: fn(&Engine, &str) -> Result<Turn, Error>| {
        post(move |State(shared): Bridge, Path(id): Id| async move { in_turn(&shared, id, act).await })
    };
    Router::new()
        .route("/v1/projects", get(projects))
        .route("/v1/conversations", post(start))
        .route("/v1/conversations/{id}", get(conversation))
        .route("/v1/conversations/{id}/messages", post(follow_up))
        .route("/v1/conversations/{id}/reminder", post(reminder))
        .route("/v1/conversations/{id}/turns", get(turns).post(submit))
        .route("/v1/turns/{id}", get(turn))
        .route("/v1/turns/{id}/cancel", on_turn(Engine::cancel_turn))
        .route("/v1/turns/{id}/show", on_turn(Engine::show_turn))
        .route("/v1/turns/{id}/undo", on_turn(Engine::ask_to_undo))
        .route("/v1/turns/{id}/delivered", on_turn(Engine::delivered))
        .route("/v1/turns/{id}/claim", post(claim))
        .route("/v1/turns/{id}/release", post(release))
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

pub(crate) fn offered(engine: &Engine, project: &str) -> Result<(), Error> {
    let refusal = || {
        Error::new(
            ErrorCode::NotFound,
            "That project is not offered. Add it in the app, and choose it in the popup or copy its MCP snippet.",
        )
    };
    engine.offers(project).then_some(()).ok_or_else(refusal)
}

/// A project that the user removed takes its conversations along.
async fn in_conversation<T: Send + 'static>(
    shared: &Shared,
    id: String,
    act: impl FnOnce(&Engine, &str) -> Result<T, Error> + Send + 'static,
) -> Answered<T> {
    Ok(Json(
        shared.with(move |engine| offered(engine, &engine.project_of(&id)?).and_then(|()| act(engine, &id))).await?,
    ))
}

async fn in_turn<T: Send + 'static>(
    shared: &Shared,
    id: String,
    act: impl FnOnce(&Engine, &str) -> Result<T, Error> + Send + 'static,
) -> Answered<T> {
    Ok(Json(
        shared
            .with(move |engine| {
                offered(engine, &engine.project_of(&engine.turn(&id)?.conversation)?).and_then(|()| act(engine, &id))
            })
            .await?,
    ))
}

async fn projects(State(shared): Bridge) -> Answered<ProjectList> {
    Ok(Json(ProjectList { projects: shared.with(Engine::offered_projects).await? }))
}

async fn start(State(shared): Bridge, Body(new): Body<NewConversation>) -> Answered<Opening> {
    Ok(Json(
        shared
            .with(|engine| offered(engine, &new.project).and_then(|()| engine.start_conversation(Door::Browser, new)))
            .await?,
    ))
}

async fn conversation(State(shared): Bridge, Path(id): Id) -> Answered<ConversationInfo> {
    in_conversation(&shared, id, Engine::conversation).await
}

async fn follow_up(State(shared): Bridge, Path(id): Id, Body(body): Body<FollowUp>) -> Answered<ChatMessage> {
    in_conversation(&shared, id, move |engine, id| Ok(ChatMessage { message: engine.follow_up(id, &body.request)? }))
        .await
}

async fn reminder(State(shared): Bridge, Path(id): Id) -> Answered<ChatMessage> {
    in_conversation(&shared, id, |engine, id| Ok(ChatMessage { message: engine.reminder(id)? })).await
}

async fn turns(State(shared): Bridge, Path(id): Id) -> Answered<TurnList> {
    in_conversation(&shared, id, |engine, id| Ok(TurnList { turns: engine.turns(id)? })).await
}

async fn submit(State(shared): Bridge, Path(id): Id, Body(reply): Body<Reply>) -> Answered<Turn> {
    in_conversation(&shared, id, |engine, id| engine.submit(id, reply)).await
}

async fn claim(State(shared): Bridge, Path(id): Id, Body(courier): Body<Courier>) -> Answered<Claim> {
    in_turn(&shared, id, |engine, id| engine.claim(id, &courier.tab.map_or_else(|| random_id(8), Ok)?)).await
}

async fn release(State(shared): Bridge, Path(id): Id, Body(courier): Body<Courier>) -> Answered<Turn> {
    in_turn(&shared, id, |engine, id| engine.release(id, &courier.tab.unwrap_or_default())).await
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
    let mut events = shared.engine.subscribe();
    let mut turn = in_turn(&shared, id.clone(), Engine::turn).await?;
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
        turn = in_turn(&shared, id.clone(), Engine::turn).await?;
    }
    Ok(turn)
}
