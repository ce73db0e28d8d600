//! Records a whole frame: the scene's changes, the shadows' views, and then the view itself.

use std::sync::Arc;

use glam::UVec2;

use super::in_flight::{Reading, Report};
use super::plan::{Plan, Sight};
use super::view::Request;
use super::{GpuScene, ListLimits, Recording, Renderer, View, shadows};
use crate::error::{Error, Result};
use crate::gpu::{Commands, Stage};
use crate::passes::shadow;

/// Shadows are drawn at a coarser level of detail, and there are four of them.
const CASCADE_LIST_SHARE: u32 = 4;

impl View {
    /// Has one view for each of `count` cascades, with the history that they have so far.
    fn fit_cascades(&mut self, count: usize) {
        let (size, ListLimits { initial, most }) =
            (UVec2::splat(shadows::size_px(self.size)), self.list_limits);
        self.cascades.resize_with(count, || View::new(size));
        for cascade in &mut self.cascades {
            cascade.size = size;
            // A cascade cannot be drawn in batches, so only the device limits its lists.
            cascade.list_limits =
                ListLimits { initial: initial.min(most) / CASCADE_LIST_SHARE, most: u32::MAX };
        }
    }
}

impl Renderer {
    /// # Safety
    /// See [`Recording`], and whatever the request's batch and target call for.
    pub(super) unsafe fn record_frame(
        &mut self,
        recording: Recording,
        view: &mut View,
        scene: &GpuScene,
        request: Request,
    ) -> Result<()> {
        let (layouts, settings) = (&self.layouts, request.settings);
        let (mut world, mut commands) = (scene.world(), Commands::new(&mut self.context));
        let mut cascades: Vec<(Arc<Plan>, Reading)> = Vec::new();
        commands.start_timing()?;
        let plan = commands.labelled(c"cullet frame", Stage::Outside, |commands| {
            let scene = world.record_changes(commands, &layouts.scene, scene.lighting)?;
            let suns = if settings.has_shadows() {
                shadows::cameras(&request.camera, view.size, &scene)
            } else {
                Vec::new()
            };
            view.fit_cascades(suns.len());
            let describe = |(sun, cascade): (&_, &View)| {
                shadows::describe(
                    &Sight::new(*sun, cascade.size, &scene.bounds),
                    cascade.size.x,
                    request.camera.eye,
                )
            };
            let request = Request {
                cascades: suns.iter().zip(&view.cascades).map(describe).collect(),
                ..request
            };
            let plan = view.plan(commands, &layouts.view, &mut world, &scene, request)?;

            let mut record_cascades = |commands: &mut Commands| {
                for (nth, (sun, cascade)) in (0..).zip(suns.iter().zip(&view.cascades)) {
                    let request = Request::new(*sun, shadows::settings(&settings));
                    let own = cascade.plan(commands, &layouts.view, &mut world, &scene, request)?;
                    commands
                        .labelled(c"cascade", Stage::Outside, |commands| own.record(commands))?;
                    shadow::record(commands, own.inputs(), nth, &plan.storage.targets.shadows)?;
                    cascades.push((own.clone(), Reading::record(commands, &own, cascade)?));
                }
                Ok::<_, Error>(())
            };
            if !suns.is_empty() {
                commands.pass(c"shadows", Stage::Compute, &mut record_cascades)?;
            }
            plan.record(commands).map(|()| plan)
        })?;

        let (cascade_plans, cascades): (Vec<_>, _) = cascades.into_iter().unzip();
        let report = Report {
            timelines: vec![commands.stop_timing()],
            raster: settings.raster,
            cpu_culls: plan.cpu.reports.clone(),
            reading: Reading::record(&mut commands, &plan, view)?,
            cascades,
        };
        // SAFETY: the caller's contract.
        unsafe { self.in_flight.play(commands, recording, Some(report))? };
        world.commit(&plan.scene);
        view.cascades
            .iter_mut()
            .zip(cascade_plans)
            .for_each(|(cascade, plan)| cascade.advance(plan, true));
        let has_history = plan.leaves_pyramid();
        view.advance(plan, has_history);
        Ok(())
    }
}
