//! Evaluates pipelines: fields, variables, and the calls that need the evaluator itself.

use gotmpl::parse::{Expr, Number, PipeNode, SmolStr};

use super::evaluator::{Evaluated, Evaluator, TemplateCall, failure};
use super::functions::{self, CallError};
use super::{Data, Template, TemplateValue, Usage, maps};
use crate::source::{Citation, Unresolved};

impl Evaluator<'_> {
    pub fn pipeline(
        &mut self,
        pipeline: &PipeNode,
        dot: &TemplateValue,
        frame: &mut TemplateCall,
    ) -> Evaluated<TemplateValue> {
        let value = self.commands(pipeline, dot, frame)?;
        frame.bind(pipeline, &[&value])?;
        Ok(value)
    }

    /// A pipeline's value, without declaring its variables.
    pub fn commands(
        &mut self,
        pipeline: &PipeNode,
        dot: &TemplateValue,
        frame: &mut TemplateCall,
    ) -> Evaluated<TemplateValue> {
        self.nested(frame.template.cite(pipeline.pos), |this| {
            let mut piped = None;
            for (head, rest) in pipeline.commands.iter().filter_map(|command| command.args.split_first()) {
                piped = Some(this.command(head, rest, piped, dot, frame)?);
            }
            Ok(piped.unwrap_or_else(TemplateValue::nil))
        })
    }

    fn command(
        &mut self,
        head: &Expr,
        rest: &[Expr],
        piped: Option<TemplateValue>,
        dot: &TemplateValue,
        frame: &mut TemplateCall,
    ) -> Evaluated<TemplateValue> {
        let at = frame.template.cite(head.pos());
        if let Expr::Identifier(_, name) = head
            && matches!(name.as_str(), "and" | "or")
        {
            return self.short_circuit(name == "or", rest, piped, dot, frame);
        }

        let mut arguments = Vec::new();
        for argument in rest {
            arguments.push(self.command(argument, &[], None, dot, frame)?);
        }
        arguments.extend(piped);

        // `set` changes a map in place, and only the variable that it is given would see that here.
        if let (Expr::Identifier(_, name), [Expr::Variable(_, variable, fields), ..]) = (head, rest)
            && let ("set", [], [map, key, value]) = (name.as_str(), &fields[..], &arguments[..])
            && maps::is_held_by_one_variable(map)
        {
            *frame.variable(variable, at)? = self.admit(maps::with_entry(map, key, value), at)?;
            return Ok(maps::with_entry(map, key, value));
        }

        let (receiver, fields): (TemplateValue, &[SmolStr]) = match head {
            Expr::Identifier(_, name) => return self.call(name, &arguments, at),
            Expr::Dot(_) => (dot.clone(), &[]),
            Expr::Field(_, fields) => (dot.clone(), fields),
            Expr::Variable(_, name, fields) => (frame.variable(name, at)?.clone(), fields),
            Expr::Chain(_, inner, fields) => (self.command(inner, &[], None, dot, frame)?, fields),
            Expr::Pipe(_, pipeline) => (self.pipeline(pipeline, dot, frame)?, &[]),
            Expr::String(_, text) => (TemplateValue::from(&**text), &[]),
            Expr::Number(_, Number::Int(number)) => ((*number).into(), &[]),
            Expr::Number(_, Number::Uint(number)) => (Data::Float(*number as f64).into(), &[]),
            Expr::Number(_, Number::Float(number)) => (Data::Float(*number).into(), &[]),
            Expr::Bool(_, value) => ((*value).into(), &[]),
            Expr::Nil(_) => (TemplateValue::nil(), &[]),
        };
        self.select(receiver, fields, &arguments, at)
    }

    /// `or` ends at a true operand and `and` at a false one. An opaque operand decides only if no other does.
    fn short_circuit(
        &mut self,
        ends_at: bool,
        operands: &[Expr],
        piped: Option<TemplateValue>,
        dot: &TemplateValue,
        frame: &mut TemplateCall,
    ) -> Evaluated<TemplateValue> {
        let (mut opaque, mut last) = (None, TemplateValue::nil());
        for operand in operands.iter().map(|operand| self.command(operand, &[], None, dot, frame)).chain(piped.map(Ok))
        {
            last = operand?;
            if last.opaque_name().is_some() {
                opaque.get_or_insert_with(|| last.clone());
            } else if last.is_true() == ends_at {
                return Ok(last);
            }
        }
        Ok(opaque.unwrap_or(last))
    }

    /// `receiver.A.B`, whose last field may be a method that takes `arguments`.
    fn select(
        &mut self,
        mut value: TemplateValue,
        fields: &[SmolStr],
        arguments: &[TemplateValue],
        at: &Citation,
    ) -> Evaluated<TemplateValue> {
        for (index, field) in fields.iter().enumerate() {
            value = match &value.kind {
                Data::Files => return self.files_method(field, arguments, at),
                // Go lets a chain start at nil, but not pass through it.
                Data::Nil if index == 0 => break,
                Data::Nil => {
                    return Err(failure(at, format!("`.{field}` is read from `.{}`, which is nil", fields[index - 1])));
                }
                _ => self.entry(&value, field, index + 1 == fields.len(), at)?,
            };
        }
        if arguments.is_empty() || value.opaque_name().is_some() {
            Ok(value)
        } else {
            Err(failure(at, "arguments are given to something that is not a function"))
        }
    }

    /// One key of a map. A key that only leads on to another is recorded only if it is missing.
    fn entry(&mut self, map: &TemplateValue, key: &str, is_last: bool, at: &Citation) -> Evaluated<TemplateValue> {
        let opaque = |name: &str| TemplateValue::from(Data::Opaque(format!("{name}.{key}").into()));
        let (entries, opaque_rest) = match &map.kind {
            Data::Map { entries, opaque_rest } => (entries, opaque_rest),
            Data::Opaque(name) => return self.admit(opaque(name), at),
            _ => return Err(failure(at, format!("`.{key}` is read from something that is not a map"))),
        };
        let found = entries.get(key).map(|entry| entry.value.clone());
        if let Some(path) = map.path.as_ref().filter(|_| is_last || found.is_none()) {
            self.record(path.child(key), if found.is_some() { Usage::Found } else { Usage::Missing }, at);
        }
        Ok(found.or_else(|| opaque_rest.as_deref().map(opaque)).unwrap_or_else(TemplateValue::nil))
    }

    fn call(&mut self, name: &str, arguments: &[TemplateValue], at: &Citation) -> Evaluated<TemplateValue> {
        let value = match (name, arguments) {
            ("include" | "tpl", [unknown, _]) if unknown.opaque_name().is_some() => unknown.clone(),
            ("include", [name, data]) => self.include(name.to_text().as_str(), data, at)?,
            ("tpl", [source, data]) => {
                self.spend(source.size(), at)?;
                let template = Template::parse(source.to_text().into_owned(), at.clone())?;
                self.capture(&template, &template.body, data)?
            }
            ("index" | "get", [collection, keys @ ..]) => self.index(collection, keys, at)?,
            _ => self.library_function(name, arguments, at)?,
        };
        self.admit(value, at)
    }

    fn index(&mut self, collection: &TemplateValue, keys: &[TemplateValue], at: &Citation) -> Evaluated<TemplateValue> {
        keys.iter().enumerate().try_fold(collection.clone(), |value, (position, key)| match (&value.kind, &key.kind) {
            (_, Data::Opaque(_)) => Ok(key.clone()),
            (Data::List(items), Data::Integer(index)) => {
                let item = usize::try_from(*index).ok().and_then(|index| items.get(index));
                item.cloned().ok_or_else(|| failure(at, format!("index {index} is out of range")))
            }
            _ => self.entry(&value, key.to_text().as_str(), position + 1 == keys.len(), at),
        })
    }

    fn library_function(&mut self, name: &str, arguments: &[TemplateValue], at: &Citation) -> Evaluated<TemplateValue> {
        self.spend(arguments.iter().map(TemplateValue::size).sum(), at)?;
        if functions::reads_whole_arguments(name) {
            arguments.iter().for_each(|argument| self.record_whole(argument, at));
        }
        match functions::call(name, arguments) {
            Ok(value) => Ok(value),
            Err(CallError::Unsupported) => Ok(self.unsupported(name, at)),
            Err(CallError::Failed(cause)) => Err(failure(at, format!("`{name}`: {cause}"))),
        }
    }

    /// Most of an object is still worth having when one of its fields needs a function that is not here.
    fn unsupported(&mut self, name: &str, at: &Citation) -> TemplateValue {
        let what = format!("this call of `{name}` is not evaluated, so its result and any effect are not known");
        self.output.unresolved.push(Unresolved::new(at.clone(), what));
        Data::Opaque(name.into()).into()
    }

    fn files_method(&mut self, method: &str, arguments: &[TemplateValue], at: &Citation) -> Evaluated<TemplateValue> {
        let value = match (self.library.files, method, arguments) {
            (Some(files), "Get", [name]) => files.content(name.to_text().as_str()).unwrap_or_else(|| "".into()),
            (Some(files), "Glob", [pattern]) => {
                let pattern = glob::Pattern::new(pattern.to_text().as_str()).map_err(|error| failure(at, error))?;
                let options = glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
                let names = files.names().into_iter().filter(|name| pattern.matches_with(name, options));
                TemplateValue::map(names.filter_map(|name| Some((name, files.content(name)?))))
            }
            _ => self.unsupported(&format!(".Files.{method}"), at),
        };
        self.admit(value, at)
    }
}
