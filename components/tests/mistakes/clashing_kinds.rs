use motenet_components::prelude::*;

#[message(kind = 6)]
pub struct Question(u8);

#[message(kind = 6)]
pub struct Answer(u8);

configuration! {
    pub struct ClashC is Board { // error: Answer` have the same kind number
        questions: Sender<Question>,
        answers: Sender<Answer>,
    }
    questions.packets, answers.packets -> self.packets;
}

fn main() {}
