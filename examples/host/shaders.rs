//! Compiles the host's GLSL, which may include cullet's.

use ash::vk;
use shaderc::{CompileOptions, Compiler, EnvVersion, ResolvedInclude, ShaderKind, TargetEnv};

use super::{Device, Result};

impl Device {
    pub fn shader(
        &self,
        kind: ShaderKind,
        glsl: &str,
        macros: &[&str],
    ) -> Result<vk::ShaderModule> {
        let mut options = CompileOptions::new()?;
        options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_3 as u32);
        options.set_warnings_as_errors();
        macros.iter().for_each(|name| options.add_macro_definition(name, None));
        options.set_include_callback(|name, _, _, _| {
            let content = cullet::glsl::include(name).ok_or(format!("cullet has no {name}"))?;
            Ok(ResolvedInclude { resolved_name: name.into(), content: content.into() })
        });
        let spirv =
            Compiler::new()?.compile_into_spirv(glsl, kind, "host", "main", Some(&options))?;
        let info = vk::ShaderModuleCreateInfo::default().code(spirv.as_binary());
        // SAFETY: the SPIR-V is shaderc's, for Vulkan 1.3.
        unsafe {
            let module = self.create_shader_module(&info, None)?;
            Ok(self.keep(module, ash::Device::destroy_shader_module))
        }
    }
}
